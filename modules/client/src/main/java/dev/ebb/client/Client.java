package dev.ebb.client;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.Reply;
import dev.ebb.resp.ReplyReader;
import dev.ebb.resp.Request;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** One blocking connection to a server, for one thread. */
public final class Client implements Closeable {
    /** The reply time-out that means to wait without limit. */
    public static final Duration NO_TIMEOUT = Duration.ZERO;

    private static final int CONNECT_TIMEOUT_MS = 10_000;

    /** So much fits in the kernel's buffers, and is written without waiting for the server. */
    private static final int WRITE_PIECE_BYTES = 64 * 1024;

    private final Socket socket;
    private final InputStream input;
    private final ReplyReader replies;

    private Client(Socket socket) throws IOException {
        this.socket = socket;
        input = new BufferedInputStream(socket.getInputStream());
        replies = new ReplyReader(input);
    }

    public static Client connect(String host, int port, Duration replyTimeout) throws IOException {
        return connect(new Socket(), host, port, replyTimeout);
    }

    /** Takes over a socket that is not connected yet, such as one for TLS. */
    public static Client connect(Socket socket, String host, int port, Duration replyTimeout) throws IOException {
        try {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(Math.toIntExact(replyTimeout.toMillis()));
            // A caller that is quick to give up on a reply is as quick to give up on a host that is gone.
            int timeoutMs =
                    replyTimeout.isZero() ? CONNECT_TIMEOUT_MS : Math.min(CONNECT_TIMEOUT_MS, socket.getSoTimeout());
            socket.connect(new InetSocketAddress(host, port), timeoutMs);
            return new Client(socket);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    public void send(List<Slice> command) throws IOException {
        write(Request.of(command).toBytes());
    }

    /** Sends commands without waiting for their replies. */
    public void sendAll(List<List<Slice>> commands) throws IOException {
        var requests = new ByteSink();
        commands.forEach(command -> requests.append(Request.of(command).toBytes()));
        write(requests.toBytes());
    }

    /** Unlike the other ways to send, this has no time-out, so it adds nothing to what a benchmark measures. */
    public void sendEncoded(byte[] requests) throws IOException {
        socket.getOutputStream().write(requests);
    }

    /** The next reply or pushed message. An error reply is returned like any other. */
    public Reply read() throws IOException {
        return replies.read();
    }

    /** What follows the last reply, for a command whose answer is not RESP, such as SYNC. */
    public InputStream rawInput() {
        return input;
    }

    /** Runs a command. An error reply is returned like any other. */
    public Reply ask(String... command) throws IOException {
        send(Stream.of(command).map(Slice::of).toList());
        return read();
    }

    /** INFO's usual sections, or those named. */
    public Info info(String... sections) throws IOException {
        return Info.parse(
                call(Stream.concat(Stream.of("INFO"), Stream.of(sections)).toArray(String[]::new))
                        .text());
    }

    /** Runs a command that has to succeed: an error reply is thrown. */
    public Reply call(String... command) throws IOException {
        Reply reply = ask(command);
        if (reply instanceof Reply.Failure) {
            throw new IOException(command[0] + " failed: " + reply.text());
        }
        return reply;
    }

    /** As {@link #pipeline}, for commands that are text. */
    public List<Reply> askAll(List<List<String>> commands) throws IOException {
        return pipeline(commands.stream()
                .map(command -> command.stream().map(Slice::of).toList())
                .toList());
    }

    /** Sends commands together, and returns their replies, errors too. The replies must fit the server's buffer. */
    public List<Reply> pipeline(List<List<Slice>> commands) throws IOException {
        sendAll(commands);
        List<Reply> answers = new ArrayList<>();
        while (answers.size() < commands.size()) {
            answers.add(read());
        }
        return answers;
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // The socket is gone either way.
        }
    }

    /** A socket's time-out covers only reads. Here it is also the time in which the server must take each piece. */
    private void write(byte[] requests) throws IOException {
        if (requests.length <= WRITE_PIECE_BYTES || socket.getSoTimeout() == 0) {
            sendEncoded(requests);
            return;
        }
        // A shared timer, such as CompletableFuture's, would leave its thread behind in a JVM that embeds Ebb.
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1);
        timer.setRemoveOnCancelPolicy(true);
        try {
            for (int from = 0; from < requests.length; from += WRITE_PIECE_BYTES) {
                writePiece(requests, from, timer);
            }
        } finally {
            timer.shutdownNow();
        }
    }

    private void writePiece(byte[] requests, int from, ScheduledExecutorService timer) throws IOException {
        AtomicBoolean hasTimedOut = new AtomicBoolean();
        Runnable giveUp = () -> {
            hasTimedOut.set(true);
            abort();
        };
        Future<?> alarm = timer.schedule(giveUp, socket.getSoTimeout(), TimeUnit.MILLISECONDS);
        try {
            socket.getOutputStream().write(requests, from, Math.min(WRITE_PIECE_BYTES, requests.length - from));
        } catch (IOException e) {
            throw hasTimedOut.get() ? new SocketTimeoutException("Write timed out") : e;
        } finally {
            alarm.cancel(false);
        }
    }

    /** Ends a write that is blocked. With the usual lingering, a TLS socket's close would wait for that write. */
    private void abort() {
        try {
            socket.setSoLinger(true, 0);
        } catch (SocketException e) {
            // It is closed already.
        }
        close();
    }
}

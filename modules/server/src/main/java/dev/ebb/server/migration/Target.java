package dev.ebb.server.migration;

import static java.util.Objects.requireNonNull;

import dev.ebb.resp.ByteSink;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A connection to another server that blocks its caller, but in no step for longer than a time-out. */
final class Target implements Closeable {
    /** The JDK copies all that it is offered before it writes any. */
    private static final int WRITE_BYTES = 64 * 1024;

    private static final int MAX_REPLY_BYTES = 4096;

    private final Selector selector;
    private final long timeoutMs;
    private final ByteBuffer input = ByteBuffer.allocate(MAX_REPLY_BYTES).flip();
    private @Nullable SocketChannel channel;

    Target(long timeoutMs) throws IOException {
        this.timeoutMs = timeoutMs;
        selector = Selector.open();
    }

    void connect(String host, int port) throws IOException {
        InetSocketAddress address = new InetSocketAddress(resolve(host), port);
        channel = SocketChannel.open();
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.connect(address);
        while (!channel.finishConnect()) {
            await(SelectionKey.OP_CONNECT);
        }
    }

    void send(ByteSink bytes) throws IOException {
        int sent = 0;
        while (sent < bytes.size()) {
            await(SelectionKey.OP_WRITE);
            sent += channel().write(ByteBuffer.wrap(bytes.array(), sent, Math.min(WRITE_BYTES, bytes.size() - sent)));
        }
    }

    /** Reads a reply that has to be OK or an error, and returns the error or null. */
    @Nullable
    String readError() throws IOException {
        ByteSink line = new ByteSink();
        for (byte next = readByte(); next != '\n'; next = readByte()) {
            if (line.size() == MAX_REPLY_BYTES) {
                throw new IOException("the reply is too long");
            }
            line.append(next);
        }
        String reply = line.view().toString().strip();
        if (reply.startsWith("-")) {
            return reply.substring(1);
        }
        if (!reply.equals("+OK")) {
            throw new IOException("the reply is neither OK nor an error");
        }
        return null;
    }

    @Override
    public void close() throws IOException {
        try (selector) {
            if (channel != null) {
                channel.close();
            }
        }
    }

    private byte readByte() throws IOException {
        while (!input.hasRemaining()) {
            await(SelectionKey.OP_READ);
            if (channel().read(input.clear()) < 0) {
                throw new EOFException("it closed the connection");
            }
            input.flip();
        }
        return input.get();
    }

    private void await(int operation) throws IOException {
        channel().register(selector, operation);
        if (selector.select(ready -> {}, timeoutMs) == 0) {
            throw new SocketTimeoutException("nothing happened for " + timeoutMs + " ms");
        }
    }

    /** A look-up takes no time-out, so another thread waits for it. */
    private InetAddress resolve(String host) throws IOException {
        var lookUp = new FutureTask<>(() -> InetAddress.getByName(host));
        ForkJoinPool.commonPool().execute(lookUp);
        try {
            return lookUp.get(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            lookUp.cancel(false);
            throw new IOException("its name cannot be resolved", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }

    private SocketChannel channel() {
        return requireNonNull(channel, "not connected");
    }
}

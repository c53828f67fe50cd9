package dev.ebb.server.migration;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to another server that blocks its caller, but in no step for longer than a time-out. */
final class MigrationTarget {
    /** The JDK copies all that it is offered before it writes any. */
    private static final int WRITE_BYTES = 64 * 1024;

    private static final int MAX_REPLY_BYTES = 4096;
    private static final Logger LOG = LoggerFactory.getLogger(MigrationTarget.class);

    private final Selector selector;
    private final ByteBuffer input = ByteBuffer.allocate(MAX_REPLY_BYTES).flip();
    private @Nullable SocketChannel channel;

    private long timeoutMs;

    private MigrationTarget(long timeoutMs) throws IOException {
        this.timeoutMs = timeoutMs;
        selector = Selector.open();
    }

    static MigrationTarget connect(String host, long port, long timeoutMs) throws IOException {
        if (port < 1 || port > 0xffff) {
            throw new IOException("the port must be from 1 to 65535");
        }
        MigrationTarget target = new MigrationTarget(timeoutMs);
        try {
            target.open(new InetSocketAddress(target.resolve(host), (int) port));
            return target;
        } catch (IOException e) {
            target.close();
            throw e;
        }
    }

    MigrationTarget withTimeout(long newTimeoutMs) {
        timeoutMs = newTimeoutMs;
        return this;
    }

    /** Whether it is still open, and the other end has said nothing unasked. */
    boolean isQuiet() {
        try {
            return !input.hasRemaining() && channel().read(ByteBuffer.allocate(1)) == 0;
        } catch (IOException e) {
            return false;
        }
    }

    private void open(InetSocketAddress address) throws IOException {
        channel = SocketChannel.open();
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.connect(address);
        while (!channel.finishConnect()) {
            await(SelectionKey.OP_CONNECT);
        }
    }

    /** Empties the chain as it goes. */
    void send(ByteChain bytes) throws IOException {
        while (!bytes.isEmpty()) {
            await(SelectionKey.OP_WRITE);
            bytes.removeFirst(
                    channel().write(bytes.piece(0, WRITE_BYTES, new Slice()).asByteBuffer()));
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

    void close() {
        try (selector) {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            LOG.warn("Cannot close a connection of MIGRATE: {}", e.getMessage());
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

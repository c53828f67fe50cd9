package dev.ebb.server.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;

/**
 * One buffer for the reads and writes of all plain connections. Their bytes are copied out, or taken by the OS,
 * before the next use. That spares each request Netty's pool and write queue.
 */
final class DirectSocketIo implements AutoCloseable {
    static final int BYTES = 64 * 1024;

    /** What is left of a longer message goes by the queue, so that one fast reader cannot keep the thread. */
    private static final int MAX_SENT_BYTES = 1 << 20;

    /** Large enough that a value of 100 KiB takes one system call. */
    private static final int PIECE_BYTES = 256 * 1024;

    private final ByteBuf owned;
    private final ByteBuf shared;

    DirectSocketIo(ByteBufAllocator buffers) {
        owned = buffers.directBuffer(PIECE_BYTES, PIECE_BYTES);
        shared = Unpooled.unreleasableBuffer(owned.slice(0, BYTES));
    }

    FixedRecvByteBufAllocator reads() {
        return new FixedRecvByteBufAllocator(BYTES) {
            @Override
            @SuppressWarnings("deprecation") // Netty's own allocators return this type too.
            public RecvByteBufAllocator.Handle newHandle() {
                return new MaxMessageHandle() {
                    @Override
                    public int guess() {
                        return BYTES;
                    }

                    @Override
                    public ByteBuf allocate(ByteBufAllocator unused) {
                        return shared.clear();
                    }
                };
            }
        };
    }

    /** Returns how many bytes the OS has taken. The channel must have none waiting. */
    int trySend(Channel channel, byte[] bytes, int from, int length) {
        if (!channel.isActive() || !(channel instanceof UnixChannel unix && unix.fd() instanceof Socket socket)) {
            return 0;
        }
        int sent = 0;
        while (sent < Math.min(length, MAX_SENT_BYTES)) {
            int count = Math.min(PIECE_BYTES, length - sent);
            int taken = trySend(socket, bytes, from + sent, count);
            sent += taken;
            if (taken < count) {
                break;
            }
        }
        return sent;
    }

    private int trySend(Socket socket, byte[] bytes, int from, int length) {
        owned.setBytes(0, bytes, from, length);
        try {
            return owned.hasMemoryAddress()
                    ? socket.sendAddress(owned.memoryAddress(), 0, length)
                    : socket.send(owned.internalNioBuffer(0, length).slice(), 0, length);
        } catch (IOException e) {
            // The usual way meets the same failure, and reports it.
            return 0;
        }
    }

    @Override
    public void close() {
        owned.release();
    }
}

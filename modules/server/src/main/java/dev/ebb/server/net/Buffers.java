package dev.ebb.server.net;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;

/** Copies bytes between Netty's buffers and the server's own. */
public final class Buffers {
    /** A long message goes in pieces, so that its memory is freed as it leaves. */
    private static final int PIECE_BYTES = 256 * 1024;

    private Buffers() {}

    /** Releases the buffer, and returns how many bytes it held. */
    public static int moveTo(ByteChain target, ByteBuf bytes) {
        try {
            target.append(bytes.nioBuffer());
            return bytes.readableBytes();
        } finally {
            bytes.release();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed write arrives at exceptionCaught.
    public static void send(Channel channel, Slice bytes) {
        try {
            for (int sent = 0; sent < bytes.length(); sent += PIECE_BYTES) {
                int count = Math.min(PIECE_BYTES, bytes.length() - sent);
                channel.write(copyOf(channel, bytes.part(sent, count)), channel.voidPromise());
            }
            channel.flush();
        } catch (OutOfMemoryError e) {
            // The shortage costs this connection, and not the server.
            channel.pipeline().fireExceptionCaught(e);
        }
    }

    static ByteBuf copyOf(Channel channel, Slice bytes) {
        return channel.alloc().directBuffer(bytes.length()).writeBytes(bytes.asByteBuffer());
    }
}

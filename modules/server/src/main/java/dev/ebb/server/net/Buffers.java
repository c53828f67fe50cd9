package dev.ebb.server.net;

import dev.ebb.base.bytes.ByteSink;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;

/** Copies bytes between Netty's buffers and the server's own. */
public final class Buffers {
    /** A long message goes in pieces, so that its memory is freed as it leaves. */
    private static final int PIECE_BYTES = 256 * 1024;

    private Buffers() {}

    /** Releases the buffer, and returns how many bytes it held. */
    public static int moveTo(ByteSink target, ByteBuf bytes) {
        try {
            int count = bytes.readableBytes();
            int at = target.claim(count);
            bytes.readBytes(target.array(), at, count);
            return count;
        } finally {
            bytes.release();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed write arrives at exceptionCaught.
    public static void send(Channel channel, byte[] bytes, int from, int length) {
        for (int sent = 0; sent < length; sent += PIECE_BYTES) {
            int count = Math.min(PIECE_BYTES, length - sent);
            channel.write(
                    channel.alloc().directBuffer(count).writeBytes(bytes, from + sent, count), channel.voidPromise());
        }
        channel.flush();
    }
}

package dev.ebb.server.net;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Reads and writes plain connections without Netty's pool and write queue. All read into one buffer, whose bytes are
 * copied out before its next use, and write straight from their chunks.
 */
final class DirectSocketIo implements AutoCloseable {
    static final int BYTES = 64 * 1024;

    private static final int MAX_PIECES = 64;
    /** A {@code struct iovec}: an address and a length. */
    private static final int PIECE_BYTES = 2 * Long.BYTES;

    private final OffHeap pieces = new OffHeap(MAX_PIECES * PIECE_BYTES);
    private final Slice view = new Slice();
    private final ByteBuf owned;
    private final ByteBuf shared;
    private final ByteBuffer sharedView;

    DirectSocketIo(ByteBufAllocator buffers) {
        owned = buffers.directBuffer(BYTES, BYTES);
        shared = Unpooled.unreleasableBuffer(owned);
        sharedView = owned.nioBuffer(0, BYTES);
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

    /** Returns a view of the shared buffer, which is empty if the socket had nothing or has ended. */
    ByteBuffer read(Socket socket) throws IOException {
        return sharedView.clear().limit(Math.max(0, socket.recv(sharedView, 0, BYTES)));
    }

    /**
     * Writes to the socket, and returns how many bytes the OS has taken. That is 0 for bytes on the Java heap, which
     * have no address. Netty must have no bytes queued for the channel, or these would overtake them.
     */
    int trySend(Channel channel, Slice bytes) {
        if (!channel.isActive() || !(channel instanceof UnixChannel unix && unix.fd() instanceof Socket socket)) {
            return 0;
        }
        try {
            return bytes.address() == 0 ? 0 : socket.sendAddress(bytes.address(), 0, bytes.length());
        } catch (IOException e) {
            // The usual way meets the same failure, and reports it.
            return 0;
        }
    }

    /** Likewise for the first so many bytes of a chain, in one system call however many pieces they lie in. */
    int trySend(Channel channel, ByteChain chain, int count) {
        int pieceCount = 0;
        for (int listed = 0; listed < count && pieceCount < MAX_PIECES; listed += view.length(), pieceCount++) {
            chain.piece(listed, count - listed, view);
            pieces.putLong(pieceCount * PIECE_BYTES, view.address());
            pieces.putLong(pieceCount * PIECE_BYTES + Long.BYTES, view.length());
        }
        try {
            long list = view.wrap(pieces, 0, pieceCount * PIECE_BYTES).address();
            return (int) ((UnixChannel) channel).fd().writevAddresses(list, pieceCount);
        } catch (IOException e) {
            // The usual way meets the same failure, and reports it.
            return 0;
        }
    }

    @Override
    public void close() {
        pieces.free();
        owned.release();
    }
}

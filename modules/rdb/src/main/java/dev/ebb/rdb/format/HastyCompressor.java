package dev.ebb.rdb.format;

import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Compressor;

/**
 * Leaves blocks as they are for a while after one that shrinks by less than a third. Such data is also the slowest to
 * compress: it took half of a primary's time in a full sync, to save a sixth of the bytes.
 */
final class HastyCompressor extends LZ4Compressor {
    private static final int BLOCKS_BETWEEN_TRIES = 63;

    private final LZ4Compressor compressor;
    private int blocksToSkip;

    HastyCompressor(LZ4Compressor compressor) {
        this.compressor = compressor;
    }

    @Override
    public int compress(byte[] source, int from, int length, byte[] target, int to, int room) {
        if (blocksToSkip > 0) {
            blocksToSkip--;
            // The frame stores a block that has not shrunk from the source.
            return length;
        }
        int packed = compressor.compress(source, from, length, target, to, room);
        blocksToSkip = 3L * packed > 2L * length ? BLOCKS_BETWEEN_TRIES : 0;
        return packed;
    }

    @Override
    public int compress(ByteBuffer source, int from, int length, ByteBuffer target, int to, int room) {
        return compressor.compress(source, from, length, target, to, room);
    }
}

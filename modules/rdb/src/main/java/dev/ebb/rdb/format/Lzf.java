package dev.ebb.rdb.format;

import com.ning.compress.BufferRecycler;
import com.ning.compress.lzf.ChunkEncoder;
import com.ning.compress.lzf.LZFChunk;
import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.util.ChunkDecoderFactory;
import com.ning.compress.lzf.util.ChunkEncoderFactory;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;

/** Bare LZF, as RDB strings hold it. The library speaks in framed chunks, so the frames are taken off here. */
public final class Lzf {
    private static final int MAX_LITERAL_RUN = 32;

    /** Three bytes can stand for 264. */
    private static final int MAX_RATIO = 88;

    private final ChunkEncoder encoder = ChunkEncoderFactory.safeInstance(LZFChunk.MAX_CHUNK_LEN, new BufferRecycler());
    private final byte[] chunk = new byte[2 * LZFChunk.MAX_CHUNK_LEN];
    private final ByteSink packed = new ByteSink();

    /** The compressed bytes, good until the next call. */
    Slice compress(byte[] bytes, int from, int length) {
        packed.clear();
        for (int at = from; at < from + length; at += LZFChunk.MAX_CHUNK_LEN) {
            int count = Math.min(LZFChunk.MAX_CHUNK_LEN, from + length - at);
            int end = encoder.appendEncodedChunk(bytes, at, count, chunk, 0);
            if (chunk[2] == LZFChunk.BLOCK_TYPE_COMPRESSED) {
                packed.append(chunk, LZFChunk.HEADER_LEN_COMPRESSED, end - LZFChunk.HEADER_LEN_COMPRESSED);
            } else {
                appendLiterals(bytes, at, count);
            }
        }
        return packed.view();
    }

    static byte[] decompress(byte[] packed, int length) throws RdbFormatException {
        if (length == 0 || length > (long) packed.length * MAX_RATIO) {
            throw new RdbFormatException("a compressed string declares a length that it cannot have");
        }
        byte[] bytes = new byte[length];
        try {
            ChunkDecoderFactory.safeInstance().decodeChunk(packed, 0, packed.length, bytes, 0, length);
        } catch (LZFException | IndexOutOfBoundsException e) {
            throw new RdbFormatException("a compressed string is damaged");
        }
        return bytes;
    }

    private void appendLiterals(byte[] bytes, int from, int length) {
        for (int at = from; at < from + length; at += MAX_LITERAL_RUN) {
            int run = Math.min(MAX_LITERAL_RUN, from + length - at);
            packed.append(run - 1);
            packed.append(bytes, at, run);
        }
    }
}

package dev.ebb.rdb.format;

import com.ning.compress.BufferRecycler;
import com.ning.compress.lzf.ChunkEncoder;
import com.ning.compress.lzf.LZFChunk;
import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.util.ChunkDecoderFactory;
import com.ning.compress.lzf.util.ChunkEncoderFactory;
import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import java.io.IOException;

/** Bare LZF, as RDB strings hold it. The library speaks in framed chunks, so the frames are taken off here. */
public final class Lzf {
    private static final int MAX_LITERAL_RUN = 32;

    private static final int MAX_DISTANCE = 8192;
    private static final int MAX_MATCH = 264;
    private static final int LONG_MATCH = 7;
    private static final int WINDOW_BYTES = 128 * 1024;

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
        checkRatio(packed.length, length);
        byte[] bytes = new byte[length];
        try {
            ChunkDecoderFactory.safeInstance().decodeChunk(packed, 0, packed.length, bytes, 0, length);
        } catch (LZFException | IndexOutOfBoundsException e) {
            throw damaged();
        }
        return bytes;
    }

    /**
     * Unpacks a string through a small window, as it is read. The library needs both forms whole, on the heap.
     *
     * <pre>
     * 000nnnnn                    n + 1 literal bytes follow
     * nnnddddd dddddddd           n + 2 bytes are repeated from d + 1 bytes back
     * 111ddddd nnnnnnnn dddddddd  the same, for n + 9 bytes
     * </pre>
     */
    static void decompress(RdbInput packed, int packedLength, int length, ByteChain target) throws IOException {
        checkRatio(packedLength, length);
        byte[] window = new byte[WINDOW_BYTES + MAX_MATCH];
        long end = packed.position() + packedLength;
        int size = 0;
        while (packed.position() < end && target.size() < length) {
            size = unpackItem(packed, window, size);
            if (size >= WINDOW_BYTES) {
                target.append(window, 0, size - MAX_DISTANCE);
                System.arraycopy(window, size - MAX_DISTANCE, window, 0, MAX_DISTANCE);
                size = MAX_DISTANCE;
            }
        }
        target.append(window, 0, size);
        if (packed.position() != end || target.size() != length) {
            throw damaged();
        }
    }

    /** Adds one run of literals or one match to the window, and returns the window's new size. */
    private static int unpackItem(RdbInput packed, byte[] window, int size) throws IOException {
        int control = packed.unsignedByte();
        if (control < MAX_LITERAL_RUN) {
            packed.bytes(control + 1).copyTo(window, size);
            return size + control + 1;
        }
        int count = control / MAX_LITERAL_RUN;
        count += 2 + (count == LONG_MATCH ? packed.unsignedByte() : 0);
        int distance = ((control % MAX_LITERAL_RUN) << Byte.SIZE) + packed.unsignedByte() + 1;
        if (distance > size) {
            throw damaged();
        }
        // A match may overlap the bytes that it produces, so it is copied one byte at a time.
        for (int at = size; at < size + count; at++) {
            window[at] = window[at - distance];
        }
        return size + count;
    }

    private static void checkRatio(int packedLength, int length) throws RdbFormatException {
        if (length == 0 || length > (long) packedLength * MAX_RATIO) {
            throw new RdbFormatException("a compressed string declares a length that it cannot have");
        }
    }

    private static RdbFormatException damaged() {
        return new RdbFormatException("a compressed string is damaged");
    }

    private void appendLiterals(byte[] bytes, int from, int length) {
        for (int at = from; at < from + length; at += MAX_LITERAL_RUN) {
            int run = Math.min(MAX_LITERAL_RUN, from + length - at);
            packed.append(run - 1);
            packed.append(bytes, at, run);
        }
    }
}

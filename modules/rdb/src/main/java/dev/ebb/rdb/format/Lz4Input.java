package dev.ebb.rdb.format;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import java.io.IOException;
import java.io.InputStream;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * The content of one {@link Lz4Frame}. The library's own reader will not do: for a frame with a checksum of its content,
 * as the {@code lz4} tool writes, it loads a native library whichever codecs it was given.
 */
public final class Lz4Input extends InputStream {
    /** No frame's content is more than so many times its size. */
    public static final int MAX_RATIO = 255;

    private static final int VERSION_1 = 0x40;
    private static final int INDEPENDENT_BLOCKS = 0x20;
    private static final int BLOCK_CHECKSUMS = 0x10;
    private static final int CONTENT_SIZE = 0x08;
    private static final int CONTENT_CHECKSUM = 0x04;
    private static final int OPTIONS = BLOCK_CHECKSUMS | CONTENT_SIZE | CONTENT_CHECKSUM;

    private final LZ4SafeDecompressor decompressor = LZ4Factory.safeInstance().safeDecompressor();
    private final XXHash32 hash = XXHashFactory.safeInstance().hash32();
    private final StreamingXXHash32 contentHash = XXHashFactory.safeInstance().newStreamingHash32(0);
    private final InputStream source;
    private byte[] stored = {};
    private byte[] block = {};
    private int next;
    private int end;
    private int flags;
    private long position;
    private boolean ended;

    /** @param source at the frame's magic; nothing beyond the frame is taken from it */
    public Lz4Input(InputStream source) {
        this.source = source;
    }

    /** How many of the frame's own bytes have been read. */
    public long position() {
        return position;
    }

    @Override
    public int read() throws IOException {
        return fill() ? block[next++] & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int from, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, end - next);
        System.arraycopy(block, next, target, from, count);
        next += count;
        return count;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private boolean fill() throws IOException {
        if (position == 0) {
            readHeader();
        }
        while (next == end && !ended) {
            readBlock();
        }
        return next < end;
    }

    private void readHeader() throws IOException {
        take(Integer.BYTES);
        ByteSink descriptor = new ByteSink();
        descriptor.append(take(2));
        flags = descriptor.array()[0] & 0xff;
        int limitCode = descriptor.array()[1] >> 4;
        if (has(CONTENT_SIZE)) {
            descriptor.append(take(Long.BYTES));
        }
        if (take(1)[0] != (byte) (hash.hash(descriptor.array(), 0, descriptor.size(), 0) >> 8)) {
            throw damaged("its header's checksum is wrong");
        }
        if ((flags & ~OPTIONS) != (VERSION_1 | INDEPENDENT_BLOCKS) || limitCode < 4) {
            throw new RdbFormatException(
                    "the LZ4 frame has linked blocks or another option that Ebb lacks; unpack it with `lz4 -d`");
        }
        block = new byte[1 << (8 + 2 * limitCode)];
        stored = new byte[block.length];
    }

    private void readBlock() throws IOException {
        int header = takeInt();
        if (header == 0) {
            ended = true;
            if (has(CONTENT_CHECKSUM) && takeInt() != contentHash.getValue()) {
                throw damaged("its content's checksum is wrong");
            }
            return;
        }
        int size = header & Integer.MAX_VALUE;
        if (size > block.length) {
            throw damaged("a block is larger than its header allows");
        }
        // The top bit marks a block that would not shrink.
        boolean isPlain = header < 0;
        byte[] taken = take(isPlain ? block : stored, size);
        if (has(BLOCK_CHECKSUMS) && takeInt() != hash.hash(taken, 0, size, 0)) {
            throw damaged("a block's checksum is wrong");
        }
        end = isPlain ? size : decompress(size);
        next = 0;
        if (has(CONTENT_CHECKSUM)) {
            contentHash.update(block, 0, end);
        }
    }

    private int decompress(int size) throws RdbFormatException {
        try {
            return decompressor.decompress(stored, 0, size, block, 0);
        } catch (LZ4Exception | IndexOutOfBoundsException e) {
            throw damaged("a block cannot be decompressed");
        }
    }

    private boolean has(int flag) {
        return (flags & flag) != 0;
    }

    private int takeInt() throws IOException {
        return (int) Slice.of(take(Integer.BYTES)).littleEndianAt(0, Integer.BYTES);
    }

    private byte[] take(int count) throws IOException {
        return take(new byte[count], count);
    }

    private byte[] take(byte[] target, int count) throws IOException {
        int read = source.readNBytes(target, 0, count);
        position += read;
        if (read < count) {
            throw new RdbFormatException("the LZ4 frame ends too early");
        }
        return target;
    }

    private static RdbFormatException damaged(String cause) {
        return new RdbFormatException("the LZ4 frame is damaged: " + cause);
    }
}

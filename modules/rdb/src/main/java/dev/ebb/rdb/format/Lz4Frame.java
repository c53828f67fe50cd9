package dev.ebb.rdb.format;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.FileOutput;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import net.jpountz.xxhash.XXHashFactory;

/**
 * The standard LZ4 frame, as the {@code lz4} tool reads and writes it.
 *
 * <pre>
 * magic: 4 | flags | block limit | [content size: 8] | check | (size: 4 | block | [xxHash: 4]) ... | 0: 4 | [xxHash: 4]
 * </pre>
 *
 * Only the library's plain Java codecs are used, as its native and Unsafe ones make newer JVMs print warnings.
 */
public final class Lz4Frame {
    static final int MAGIC = 0x184D2204;
    private static final long UNKNOWN_SIZE = -1;

    private Lz4Frame() {}

    public static boolean starts(Disk disk, Path file) throws IOException {
        try (InputStream source = disk.read(file)) {
            byte[] head = source.readNBytes(Integer.BYTES);
            return head.length == Integer.BYTES && Slice.of(head).littleEndianAt(0, Integer.BYTES) == MAGIC;
        }
    }

    /** Closing it ends the frame. Each block has a checksum, so damage is found before its bytes are believed. */
    public static OutputStream around(OutputStream target) throws IOException {
        return around(target, LZ4Factory.safeInstance().fastCompressor(), Bits.BLOCK_INDEPENDENCE, Bits.BLOCK_CHECKSUM);
    }

    /** For a full sync, where time counts for more than size. The RDB's own checksum is the only one, as with Redis. */
    public static OutputStream hastilyAround(OutputStream target) throws IOException {
        return around(target, new HastyCompressor(LZ4Factory.safeInstance().fastCompressor()), Bits.BLOCK_INDEPENDENCE);
    }

    private static OutputStream around(OutputStream target, LZ4Compressor compressor, Bits... options)
            throws IOException {
        return new LZ4FrameOutputStream(
                target,
                LZ4FrameOutputStream.BLOCKSIZE.SIZE_256KB,
                UNKNOWN_SIZE,
                compressor,
                XXHashFactory.safeInstance().hash32(),
                options);
    }

    /** Copies an RDB file out of its frame if it has one, and into one if it has not. */
    public static void convert(Disk disk, Path source, Path target) throws IOException {
        boolean framed = starts(disk, source);
        try (InputStream input = disk.read(source);
                WritableFile file = disk.create(target);
                OutputStream output = framed ? new FileOutput(file) : around(new FileOutput(file))) {
            (framed ? new Lz4Input(input) : input).transferTo(output);
        }
    }
}

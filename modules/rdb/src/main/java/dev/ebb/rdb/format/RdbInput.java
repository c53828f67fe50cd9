package dev.ebb.rdb.format;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;

/** Decodes RDB's lengths and strings, and sums what it has read. A declared length allocates nothing by itself. */
public final class RdbInput {
    private static final int READ_BYTES = 128 * 1024;
    private static final int MAX_STRING_BYTES = Integer.MAX_VALUE - 2 * READ_BYTES;

    private final InputStream source;
    private final long totalBytes;
    private final ByteSink buffer = new ByteSink();
    private final Slice view = new Slice();
    private final byte[] digits = new byte[Numbers.MAX_WIDTH];
    private final KeyScout scout = new KeyScout();
    private int next;
    private long droppedBytes;
    private long droppedChecksum;

    public RdbInput(InputStream source) {
        this(source, Long.MAX_VALUE);
    }

    /** Knowing the size, it refuses a damaged length at once, instead of buffering the rest of a large file. */
    public RdbInput(InputStream source, long totalBytes) {
        this.source = source;
        this.totalBytes = totalBytes;
    }

    /** Reads bytes that are all at hand. */
    public RdbInput(Slice bytes) {
        this(InputStream.nullInputStream());
        buffer.append(bytes);
    }

    /** How many bytes have been decoded. More may have been taken from the source. */
    public long position() {
        return droppedBytes + next;
    }

    /** Of all the bytes decoded so far. */
    public long checksum() {
        return Crc64.update(droppedChecksum, buffer.array(), 0, next);
    }

    /** Guesses the next keys, up to a limit, from the bytes at hand. Returns how many. */
    public int peekKeys(int limit, Consumer<Slice> keys) {
        return scout.find(buffer.array(), next, buffer.size(), limit, keys);
    }

    /** The last thing to ask, as it may take a byte from the source. */
    boolean isAtEnd() throws IOException {
        return next == buffer.size() && source.read() < 0;
    }

    public int unsignedByte() throws IOException {
        require(1);
        return buffer.array()[next++] & 0xff;
    }

    public long littleEndian(int count) throws IOException {
        return bytes(count).littleEndianAt(0, count);
    }

    public long signedLittleEndian(int count) throws IOException {
        int unusedBits = 8 * (Long.BYTES - count);
        return (littleEndian(count) << unusedBits) >> unusedBits;
    }

    public long bigEndian(int count) throws IOException {
        return Long.reverseBytes(littleEndian(count)) >>> (8 * (Long.BYTES - count));
    }

    /** Any 64 bits, so it may come out negative. */
    public long length() throws IOException {
        return lengthAfter(unsignedByte());
    }

    /** A length that counts things, and so fits an int. */
    public int count() throws IOException {
        return bounded(length());
    }

    /** The view is good until the next read. */
    public Slice bytes(int count) throws IOException {
        require(count);
        next += count;
        return view.wrap(buffer.array(), next - count, count);
    }

    /** The view is good until the next read. */
    public Slice string() throws IOException {
        int first = unsignedByte();
        return switch (first) {
            case Prefix.INT_8, Prefix.INT_16, Prefix.INT_32 -> decimal(signedLittleEndian(1 << (first - Prefix.INT_8)));
            case Prefix.LZF -> {
                int packedLength = count();
                int length = count();
                yield view.wrap(Lzf.decompress(bytes(packedLength).toBytes(), length), 0, length);
            }
            default -> bytes(bounded(lengthAfter(first)));
        };
    }

    private long lengthAfter(int first) throws IOException {
        if (first < Prefix.BITS_14) {
            return first;
        }
        if (first < Prefix.BITS_32) {
            return ((long) (first - Prefix.BITS_14) << 8) | unsignedByte();
        }
        if (first > Prefix.BITS_64) {
            throw new RdbFormatException("byte " + first + " starts no length");
        }
        return bigEndian(first == Prefix.BITS_32 ? Integer.BYTES : Long.BYTES);
    }

    private static int bounded(long length) throws RdbFormatException {
        if (length < 0 || length > MAX_STRING_BYTES) {
            throw new RdbFormatException("a length of " + Long.toUnsignedString(length) + " is too large");
        }
        return (int) length;
    }

    private Slice decimal(long number) {
        int start = Numbers.write(number, digits, digits.length);
        return view.wrap(digits, start, digits.length - start);
    }

    private void require(int count) throws IOException {
        if (buffer.size() - next < count) {
            refill(count);
        }
    }

    private void refill(int count) throws IOException {
        if (count > totalBytes - position()) {
            throw endsEarly();
        }
        droppedChecksum = checksum();
        droppedBytes += next;
        buffer.removeFirst(next);
        next = 0;
        while (buffer.size() < count) {
            int at = buffer.claim(READ_BYTES);
            int read = source.read(buffer.array(), at, READ_BYTES);
            buffer.truncate(at + Math.max(0, read));
            if (read < 0) {
                throw endsEarly();
            }
        }
    }

    private static RdbFormatException endsEarly() {
        return new RdbFormatException("the data ends too early");
    }
}

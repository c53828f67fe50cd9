package dev.ebb.commands.bitmaps;

import dev.ebb.base.bytes.Bitwise;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.types.StringValue;

/**
 * Reads and writes a string's bits, a word at a time. Past its end a string reads as zeros.
 *
 * <pre>
 * byte  |        0        |        1
 * bit   | 0 1 2 3 4 5 6 7 | 8 9 ...      the first of a byte, or of a field, is the most significant
 * </pre>
 */
final class Bits {
    static final long NOT_FOUND = -1;

    private Bits() {}

    /** The bytes that it takes to hold so many bits. */
    static int bytesFor(long bits) {
        return (int) ((bits + Byte.SIZE - 1) / Byte.SIZE);
    }

    /** Counts the ones from one bit up to, but without, another. Both are within the string. */
    static long count(Slice bytes, long from, long to) {
        long count = (long) onesInByteBefore(bytes, to) - onesInByteBefore(bytes, from);
        return count + Bitwise.countOnes(bytes.part(byteOf(from), byteOf(to) - byteOf(from)));
    }

    /** Finds the first one or zero from one bit up to, but without, another. */
    static long find(Slice bytes, boolean one, long from, long to) {
        long flip = one ? 0 : -1;
        int at = byteOf(from);
        long matches = Long.reverseBytes(wordAt(bytes, at) ^ flip) & (-1L >>> placeInByte(from));
        int end = Math.min(bytesFor(to), bytes.length());
        if (matches == 0 && at + Long.BYTES < bytesFor(to)) {
            at += Long.BYTES;
            at += at < end ? Bitwise.countUniformBytes(bytes.part(at, end - at), !one) : 0;
            matches = Long.reverseBytes(wordAt(bytes, at) ^ flip);
        }
        long found = (long) at * Byte.SIZE + Long.numberOfLeadingZeros(matches);
        return found < to ? found : NOT_FOUND;
    }

    /** Up to 64 bits, as an unsigned number. */
    static long read(Slice bytes, long offset, int width) {
        int at = byteOf(offset);
        int skipped = placeInByte(offset);
        long ninthByte = wordAt(bytes, at + Long.BYTES) & 0xff;
        long aligned = (Long.reverseBytes(wordAt(bytes, at)) << skipped) | (ninthByte >>> (Byte.SIZE - skipped));
        return aligned >>> (Long.SIZE - width);
    }

    /** Stores a number's lowest bits in a string that is long enough. Storing what is there is no change. */
    static void write(StringValue value, long offset, int width, long number) {
        long flips = (read(value.bytes(), offset, width) ^ number) << (Long.SIZE - width);
        int skipped = placeInByte(offset);
        for (int at = byteOf(offset); flips != 0; at++) {
            value.writeByte(at, value.bytes().byteAt(at) ^ (int) (flips >>> (Long.SIZE - Byte.SIZE + skipped)));
            flips <<= Byte.SIZE - skipped;
            skipped = 0;
        }
    }

    /** Eight bytes, little-endian. */
    private static long wordAt(Slice bytes, int at) {
        int left = bytes.length() - at;
        return left >= Long.BYTES ? bytes.longAt(at) : bytes.littleEndianAt(at, Math.max(0, left));
    }

    private static int onesInByteBefore(Slice bytes, long bit) {
        int before = placeInByte(bit);
        return before == 0 ? 0 : Long.bitCount(read(bytes, bit - before, before));
    }

    private static int byteOf(long bit) {
        return (int) (bit / Byte.SIZE);
    }

    private static int placeInByte(long bit) {
        return (int) (bit % Byte.SIZE);
    }
}

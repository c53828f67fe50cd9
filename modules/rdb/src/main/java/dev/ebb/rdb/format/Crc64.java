package dev.ebb.rdb.format;

import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;

/** The checksum of RDB files: CRC-64 with Jones's polynomial, reflected, sixteen bytes a step. */
public final class Crc64 {
    private static final long POLYNOMIAL = Long.reverse(0xad93d23594c935a9L);

    private static final int PIECE_BYTES = 64 * 1024;
    private static final int STEP = 2 * Long.BYTES;

    /** Entry {@code 256 * n + b} is the checksum of byte {@code b} followed by {@code n} zeros. */
    private static final long[] TABLE = buildTable();

    private Crc64() {}

    public static long of(Slice bytes) {
        byte[] piece = new byte[Math.min(bytes.length(), PIECE_BYTES)];
        long checksum = 0;
        for (int from = 0, count; from < bytes.length(); from += count) {
            count = Math.min(piece.length, bytes.length() - from);
            bytes.part(from, count).copyTo(piece, 0);
            checksum = update(checksum, piece, 0, count);
        }
        return checksum;
    }

    /** Extends a checksum, which starts at 0. */
    public static long update(long checksum, byte[] bytes, int from, int length) {
        long crc = checksum;
        int at = from;
        int end = from + length;
        for (; at <= end - STEP; at += STEP) {
            // The second half doesn't wait for the last step's result, so the two overlap.
            crc = sumOf(crc ^ OffHeap.longIn(bytes, at), Long.BYTES) ^ sumOf(OffHeap.longIn(bytes, at + Long.BYTES), 0);
        }
        for (; at < end; at++) {
            crc = TABLE[((int) crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
        }
        return crc;
    }

    /**
     * The checksum of a word followed by so many zeros. It is written out because the JIT's loop unrolling is off, and in
     * halves because the JIT inlines only short methods.
     */
    private static long sumOf(long word, int zeros) {
        return sumOfHalf(word, zeros + Integer.BYTES) ^ sumOfHalf(word >>> Integer.SIZE, zeros);
    }

    private static long sumOfHalf(long lowHalf, int zeros) {
        return part(lowHalf, zeros + 3)
                ^ part(lowHalf >>> 8, zeros + 2)
                ^ part(lowHalf >>> 16, zeros + 1)
                ^ part(lowHalf >>> 24, zeros);
    }

    private static long part(long lowByte, int zeros) {
        return TABLE[256 * zeros + ((int) lowByte & 0xff)];
    }

    private static long[] buildTable() {
        long[] table = new long[256 * STEP];
        for (int i = 0; i < table.length; i++) {
            long crc = i < 256 ? i : table[i - 256];
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                crc = (crc >>> 1) ^ ((crc & 1) * POLYNOMIAL);
            }
            table[i] = crc;
        }
        return table;
    }
}

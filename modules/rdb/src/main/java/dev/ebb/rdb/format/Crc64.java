package dev.ebb.rdb.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The checksum of RDB files: CRC-64 with Jones's polynomial, reflected, eight bytes a step. */
public final class Crc64 {
    private static final long POLYNOMIAL = Long.reverse(0xad93d23594c935a9L);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Entry {@code 256 * n + b} is the checksum of byte {@code b} followed by {@code n} zeros. */
    private static final long[] TABLE = buildTable();

    private Crc64() {}

    /** Extends a checksum, which starts at 0. */
    public static long update(long checksum, byte[] bytes, int from, int length) {
        long crc = checksum;
        int at = from;
        int end = from + length;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            long word = crc ^ (long) LONGS.get(bytes, at);
            crc = 0;
            for (int i = 0; i < Long.BYTES; i++) {
                crc ^= TABLE[256 * (7 - i) + ((int) (word >>> (8 * i)) & 0xff)];
            }
        }
        for (; at < end; at++) {
            crc = TABLE[((int) crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
        }
        return crc;
    }

    private static long[] buildTable() {
        long[] table = new long[256 * Long.BYTES];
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

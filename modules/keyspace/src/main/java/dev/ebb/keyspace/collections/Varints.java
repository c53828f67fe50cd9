package dev.ebb.keyspace.collections;

import dev.ebb.base.bytes.OffHeap;

/** Lengths in seven-bit groups, low group first. The top bit of a byte says that another follows. */
public final class Varints {
    private Varints() {}

    public static int width(int number) {
        return number < 0x80 ? 1 : (Integer.SIZE + 6 - Integer.numberOfLeadingZeros(number)) / 7;
    }

    public static int read(OffHeap buffer, int at) {
        int group = buffer.get(at);
        return group >= 0 ? group : (group & 0x7f) | (read(buffer, at + 1) << 7);
    }

    /** All 64 bits count, as unsigned. */
    public static int longWidth(long number) {
        return (Long.SIZE + 6 - Long.numberOfLeadingZeros(number | 1)) / 7;
    }

    public static long readLong(OffHeap buffer, int at) {
        long group = buffer.get(at);
        return group >= 0 ? group : (group & 0x7f) | (readLong(buffer, at + 1) << 7);
    }

    /** Returns where the number ends. */
    public static int write(OffHeap buffer, int at, long number) {
        int next = at;
        long rest = number;
        while (rest >>> 7 != 0) {
            buffer.put(next++, (byte) (rest | 0x80));
            rest >>>= 7;
        }
        buffer.put(next, (byte) rest);
        return next + 1;
    }
}

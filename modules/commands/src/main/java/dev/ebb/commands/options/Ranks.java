package dev.ebb.commands.options;

/** A run of positions in a collection, from two indexes that are both included and count from the end if negative. */
public record Ranks(long first, long count) {
    public static final long NONE = -1;

    public static Ranks between(long start, long stop, long size) {
        long first = Math.max(0, start < 0 ? start + size : start);
        long last = Math.min(size - 1, stop < 0 ? stop + size : stop);
        return first > last ? new Ranks(0, 0) : new Ranks(first, last - first + 1);
    }

    /** The position for one index, or {@link #NONE} if it is past either end. */
    public static long of(long index, long size) {
        long position = index < 0 ? index + size : index;
        return position < 0 || position >= size ? NONE : position;
    }
}

package dev.ebb.keyspace.streams;

import dev.ebb.keyspace.memory.Memory;

/** Names a stream's entry. Both halves are unsigned. */
public record StreamId(long ms, long sequence) implements Comparable<StreamId> {
    public static final StreamId MIN = new StreamId(0, 0);
    public static final StreamId MAX = new StreamId(-1, -1);

    static final int BYTES = 16;

    static StreamId read(Memory memory, long ref, int at) {
        return new StreamId(memory.getLong(ref, at), memory.getLong(ref, at + Long.BYTES));
    }

    void write(Memory memory, long ref, int at) {
        memory.putLong(ref, at, ms);
        memory.putLong(ref, at + Long.BYTES, sequence);
    }

    /** Wraps around after {@link #MAX}. */
    public StreamId next() {
        return new StreamId(sequence == -1 ? ms + 1 : ms, sequence + 1);
    }

    /** Wraps around before {@link #MIN}. */
    public StreamId previous() {
        return new StreamId(sequence == 0 ? ms - 1 : ms, sequence - 1);
    }

    public boolean isBefore(StreamId other) {
        return compareTo(other) < 0;
    }

    /** Compares with a stored id, without making an object of it. */
    boolean isBefore(Memory memory, long ref, int at) {
        long storedMs = memory.getLong(ref, at);
        return ms == storedMs
                ? Long.compareUnsigned(sequence, memory.getLong(ref, at + Long.BYTES)) < 0
                : Long.compareUnsigned(ms, storedMs) < 0;
    }

    public boolean isAfter(StreamId other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(StreamId other) {
        return ms == other.ms ? Long.compareUnsigned(sequence, other.sequence) : Long.compareUnsigned(ms, other.ms);
    }

    @Override
    public String toString() {
        return (ms | sequence) >= 0
                ? ms + "-" + sequence
                : Long.toUnsignedString(ms) + "-" + Long.toUnsignedString(sequence);
    }
}

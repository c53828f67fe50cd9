package dev.ebb.consensus.log;

/** The end of a whole batch: its last entry's term and sequence, and that entry's index in the log. */
public record Mark(long term, long sequence, long index) {
    public static final Mark START = new Mark(0, 0, -1);
}

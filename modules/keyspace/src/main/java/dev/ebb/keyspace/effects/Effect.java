package dev.ebb.keyspace.effects;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.RespWriter;

/**
 * A command on its way into the stream. It ends when the next begins; with no consumer it ignores its words.
 *
 * <p>If there is no memory for a word, the whole effect is taken back, and {@link MemoryExhaustedException} is thrown.
 */
public final class Effect {
    /** The room that {@link #open} needs. */
    static final int HEADER_BYTES = 8;

    private static final long CLOSED = -1;

    private final RespWriter writer;
    private final Runnable abandoning;
    private long start = CLOSED;
    private int words;

    Effect(RespWriter writer, Runnable abandoning) {
        this.writer = writer;
        this.abandoning = abandoning;
    }

    public Effect word(Slice word) {
        if (isOpen()) {
            writer.bulk(word);
            countWord();
        }
        return this;
    }

    public Effect word(String word) {
        return isOpen() ? word(Slice.of(word)) : this;
    }

    public Effect word(long number) {
        if (isOpen()) {
            writer.bulk(number);
            countWord();
        }
        return this;
    }

    void open() {
        start = writer.size();
        words = 0;
        writer.array(0);
    }

    void abandon() {
        writer.recoverAt(start);
        start = CLOSED;
    }

    boolean isOpen() {
        return start != CLOSED;
    }

    /**
     * Fills in the word count of an open effect, for which one digit was left. Returns how many more digits it has.
     *
     * @param drainedBytes how many bytes came before the writer's first
     */
    int close(Splices splices, long drainedBytes) {
        long digitAt = start + 1;
        start = CLOSED;
        writer.bytes().set(digitAt, '0' + words % 10);
        if (words < 10) {
            return 0;
        }
        splices.add(drainedBytes + digitAt, words / 10);
        return Numbers.width(words / 10);
    }

    /** Corrects the position of an open effect after this many bytes have been drained from the writer's start. */
    void shift(long removedBytes) {
        start = isOpen() ? start - removedBytes : CLOSED;
    }

    private void countWord() {
        if (!writer.isWhole()) {
            abandoning.run();
            throw new MemoryExhaustedException("cannot record an effect");
        }
        words++;
    }
}

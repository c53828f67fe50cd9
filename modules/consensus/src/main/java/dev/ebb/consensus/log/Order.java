package dev.ebb.consensus.log;

import java.io.IOException;

/**
 * Checks that each term's entries are numbered 1, 2, 3 and so on, and were made in the term in which they were logged.
 * An effect is valid only after all earlier ones, so a gap or a repeat would corrupt the data. The check runs before an
 * entry is appended, and again when it is applied.
 */
public final class Order {
    private long term;
    private long sequence;

    /** Starts as if the entry with this term and sequence had just been checked. */
    public Order(long term, long sequence) {
        this.term = term;
        this.sequence = sequence;
    }

    /**
     * @param logTerm the term of the entry's place in the log
     * @throws IOException if it is repeated, follows a gap, or was made in another term
     */
    public void take(LogEntry entry, long logTerm) throws IOException {
        long expected = logTerm == term ? sequence + 1 : 1;
        if (entry.term() != logTerm || logTerm < term || entry.sequence() != expected) {
            throw new IOException("entry " + entry.sequence() + " of term " + entry.term() + " stands where entry "
                    + expected + " of term " + logTerm + " belongs");
        }
        term = logTerm;
        sequence = expected;
    }
}

package dev.ebb.consensus.log;

import java.io.IOException;

/** Holds entries to their order, before they are appended and again when they are applied. */
public final class Order {
    private long term;
    private long sequence;

    /** Goes on after this entry. */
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

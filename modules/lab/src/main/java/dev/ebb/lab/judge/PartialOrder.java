package dev.ebb.lab.judge;

/**
 * One way to have ordered a key's operations up to now, reduced to what matters for the rest of the search.
 *
 * @param value what the key holds
 * @param deadlineUs when that value expires
 * @param lastWriteUs when the last write took effect
 * @param usedWrites the writes that are still under way, but have taken effect already
 * @param waitingReads the reads that are under way, and have not met their value yet
 */
record PartialOrder(String value, long deadlineUs, long lastWriteUs, IdSet usedWrites, IdSet waitingReads) {
    static final PartialOrder START =
            new PartialOrder(Operation.MISSING, Operation.NEVER, Long.MIN_VALUE, IdSet.EMPTY, IdSet.EMPTY);

    /** Whether every way to go on from the other order is also open to this one, so that the other can be dropped. */
    boolean subsumes(PartialOrder other) {
        return lastWriteUs >= other.lastWriteUs
                && deadlineUs == other.deadlineUs
                && value.equals(other.value)
                && other.usedWrites.containsAll(usedWrites)
                && other.waitingReads.containsAll(waitingReads);
    }

    /** The smaller this is, the more ways there are to go on. */
    int burden() {
        return usedWrites.size() + waitingReads.size();
    }

    PartialOrder withUsed(IdSet writes) {
        return new PartialOrder(value, deadlineUs, lastWriteUs, writes, waitingReads);
    }

    PartialOrder withWaiting(IdSet reads) {
        return new PartialOrder(value, deadlineUs, lastWriteUs, usedWrites, reads);
    }
}

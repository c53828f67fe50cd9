package dev.ebb.consensus.log;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;

/** Follows the log for a {@link GroupState}, which takes a batch's changes only once the batch is whole. */
public final class StateReader {
    private final GroupState state;

    /** The changes of the batch that has yet to end. */
    private StringBuilder unfinished = new StringBuilder();

    private long term;

    public StateReader(GroupState state) {
        this.state = state;
    }

    /**
     * Takes every entry, in the order of the log.
     *
     * @throws IOException if the batch has a change that this release cannot read
     */
    public void take(LogEntry entry) throws IOException {
        if (entry.term() != term) {
            // The rest of a batch that an earlier leader had begun will never come.
            dropUnfinished();
            term = entry.term();
        }
        if (entry.stateChanges().hasRemaining()) {
            unfinished.append(US_ASCII.decode(entry.stateChanges().duplicate()));
        }
        if (!entry.hasMore() && !unfinished.isEmpty()) {
            state.apply(StateChange.decode(unfinished.toString()));
            dropUnfinished();
        }
    }

    /** Forgets a half-read batch, because the next entry will come from another place in the log. */
    public void dropUnfinished() {
        unfinished = new StringBuilder();
    }
}

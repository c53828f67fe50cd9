package dev.ebb.consensus.log;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Collects a leader's changes to the {@link GroupState}, and cuts them into the first entries of its next batch. */
public final class StateWriter {
    private final Deque<ByteBuffer> unsent = new ArrayDeque<>();
    private final int entryBytes;
    private StringBuilder unsealed = new StringBuilder();

    public StateWriter(int entryBytes) {
        this.entryBytes = entryBytes;
    }

    public void add(List<StateChange> changes) {
        unsealed.append(StateChange.encode(changes));
    }

    public int unsealedBytes() {
        return unsealed.length();
    }

    /** Returns how many entries the changes so far take. */
    public int seal() {
        if (!unsealed.isEmpty()) {
            ByteBuffer text = ByteBuffer.wrap(unsealed.toString().getBytes(US_ASCII));
            for (int at = 0; at < text.limit(); at += entryBytes) {
                unsent.add(text.slice(at, Math.min(entryBytes, text.limit() - at)));
            }
            unsealed = new StringBuilder();
        }
        return unsent.size();
    }

    public boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    public LogEntry takeEntry(long term, long sequence) {
        return LogEntry.ofStateChanges(term, sequence, unsent.remove());
    }
}

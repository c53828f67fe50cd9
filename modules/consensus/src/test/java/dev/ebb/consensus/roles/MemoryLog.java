package dev.ebb.consensus.roles;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.log.SharedLog;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A log whose entries commit when the test says so. */
final class MemoryLog implements SharedLog {
    final List<Slot> slots = new ArrayList<>();
    final Deque<Runnable> commits = new ArrayDeque<>();
    final List<CompletableFuture<Long>> appends = new ArrayList<>();
    final List<Mark> published = new ArrayList<>();
    long committed = -1;
    boolean commitsAtOnce;

    void commitAll() {
        while (!commits.isEmpty()) {
            commits.remove().run();
        }
    }

    /** Adds a committed entry, or with null one of Raft's own. */
    void add(long term, LogEntry entry) {
        slots.add(new Slot(term, entry));
        committed = lastIndex();
    }

    @Override
    public CompletableFuture<Long> append(LogEntry entry) {
        CompletableFuture<Long> result = new CompletableFuture<>();
        long index = slots.size();
        slots.add(new Slot(entry.term(), entry));
        appends.add(result);
        commits.add(() -> result.complete(committed = index));
        if (commitsAtOnce) {
            commitAll();
        }
        return result;
    }

    @Override
    public long committedIndex() {
        return committed;
    }

    @Override
    public CompletableFuture<?> verifyCheckpoint() {
        return CompletableFuture.completedFuture(null);
    }

    long lastIndex() {
        return slots.size() - 1;
    }

    @Override
    public Slot read(long index) {
        return slots.get((int) index);
    }

    @Override
    public Checkpoint checkpoint() {
        return null;
    }

    @Override
    public CompletableFuture<?> publish(Path snapshot, Mark mark) {
        published.add(mark);
        return CompletableFuture.completedFuture(null);
    }
}

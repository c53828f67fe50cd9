package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Stands for whichever snapshot is running. While none is, it pins nothing and saves nothing. */
final class RunningSnapshot implements ChangeGuard {
    private @Nullable ChangeGuard snapshot;

    void set(@Nullable ChangeGuard running) {
        snapshot = running;
    }

    boolean exists() {
        return snapshot != null;
    }

    @Override
    public void beforeChange(Entry entry) {
        if (snapshot != null) {
            snapshot.beforeChange(entry);
        }
    }

    @Override
    public boolean pins(Entry entry) {
        return snapshot != null && snapshot.pins(entry);
    }

    @Override
    public void adopt(Entry deleted, Runnable release) {
        requireNonNull(snapshot).adopt(deleted, release);
    }

    @Override
    public void hurry(Entry entry) {
        requireNonNull(snapshot).hurry(entry);
    }

    @Override
    public boolean isCongested() {
        return snapshot != null && snapshot.isCongested();
    }
}

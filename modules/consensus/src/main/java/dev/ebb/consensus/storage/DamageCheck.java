package dev.ebb.consensus.storage;

import dev.ebb.base.io.Worker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Looks for damage in the files of a running member, and remembers the first that it finds. Any thread may call, and
 * waits for the disk.
 *
 * <p>Ratis deletes and renames files meanwhile. So each check is given a condition that says whether the member still
 * relies on what was checked, and a fault counts only if that holds afterwards.
 */
public final class DamageCheck {
    /**
     * A leader tries again and again to send its snapshot to a member that is down. So a verification is trusted for this
     * many times as long as it took, which bounds the share of the leader's time that goes into them.
     */
    private static final int TRUST_FACTOR = 20;

    private record Verified(StoredSnapshot snapshot, long untilNanos) {}

    private final RaftFolder folder;
    private final AtomicReference<@Nullable String> damage = new AtomicReference<>();
    private @Nullable Verified verified;

    DamageCheck(RaftFolder folder) {
        this.folder = folder;
    }

    public @Nullable String damage() {
        return damage.get();
    }

    public void verify(StoredSnapshot snapshot, BooleanSupplier isReliedOn) throws IOException {
        check(snapshot::verify, isReliedOn);
    }

    /** As {@link #verify}, unless that snapshot has only just passed. */
    public synchronized void verifyUnlessRecent(StoredSnapshot snapshot, BooleanSupplier isReliedOn)
            throws IOException {
        Verified last = verified;
        long startNanos = System.nanoTime();
        if (last == null || !last.snapshot.equals(snapshot) || startNanos - last.untilNanos > 0) {
            verify(snapshot, isReliedOn);
            verified = new Verified(snapshot, startNanos + TRUST_FACTOR * (System.nanoTime() - startNanos));
        }
    }

    /**
     * Verifies the closed segments, starting with the one that holds this index. The open segment is skipped, because
     * Ratis serves it from memory.
     */
    public void verifyLogFrom(long index, BooleanSupplier isReliedOn) throws IOException {
        check(() -> readFrom(index), isReliedOn);
    }

    private void readFrom(long index) throws IOException {
        List<SegmentFile> segments = folder.segments();
        List<SegmentFile> closed =
                segments.stream().filter(segment -> !segment.isOpen()).toList();
        LogSurvey survey = new LogSurvey(closed, index - 1);
        survey.requireSound();
        long openIndex = segments.stream()
                .filter(SegmentFile::isOpen)
                .mapToLong(SegmentFile::firstIndex)
                .findFirst()
                .orElse(index + 1);
        if (survey.lastIndex() + 1 < openIndex) {
            throw new DamageException(folder.logFolder(), "has lost entry " + (survey.lastIndex() + 1));
        }
    }

    private void check(Worker.Task reading, BooleanSupplier isReliedOn) throws IOException {
        try {
            if (damage.get() == null) {
                reading.run();
            }
        } catch (DamageException e) {
            if (isReliedOn.getAsBoolean()) {
                damage.compareAndSet(null, e.getMessage());
            }
        }
    }
}

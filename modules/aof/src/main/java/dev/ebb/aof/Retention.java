package dev.ebb.aof;

import static java.util.Objects.requireNonNull;

import dev.ebb.aof.format.AofFolder;
import dev.ebb.aof.format.HistoryFiles;
import dev.ebb.aof.format.KeptGeneration;
import dev.ebb.aof.format.Succession;
import dev.ebb.base.io.Worker;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.time.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out {@code aof-keep-history}: it keeps the files that a rewrite replaces, and removes them when their time is
 * up. {@link HistoryFiles} describes what is on disk.
 *
 * <p>Ages are counted on the monotonic clock, so a jump of the wall clock removes nothing early. The wall clock only
 * says how old the files are that an earlier process has left.
 *
 * <p>A start with the directive at 0 leaves kept files alone until the next rewrite, or until the directive is set.
 * Whoever starts a server on the folder during an incident, and forgets the directive, must not lose the history by it.
 */
final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
    private static final long RETRY_PERIOD_MS = 10_000;
    private static final long NO_GENERATION = -1;

    private record OnDisk(long successor, long cutMs, long bytes) {}

    private final Worker worker;
    private final Clock clock;
    private final Directive<Integer> keepSeconds;
    private final Supplier<AofFolder> folder;

    /** When each kept generation was replaced, on the monotonic clock, by the number of its successor. */
    private Map<Long, Long> replacedMs = Map.of();

    private long oldestReplacedMs;
    private long keptBytes;
    private int pendingTasks;
    private boolean wasSet;
    private boolean hasFailed;
    private long failedMs;

    Retention(Worker worker, Clock clock, AofSettings settings, Supplier<AofFolder> folder) {
        this.worker = worker;
        this.clock = clock;
        this.folder = folder;
        keepSeconds = settings.keepHistorySeconds.onEverySet(() -> wasSet = true);
    }

    /** Takes stock of what an earlier process has kept. */
    void start() {
        try {
            note(tidy(folder.get().history(), Set.of()), NO_GENERATION);
        } catch (IOException e) {
            fail(e);
        }
        if (keptBytes > 0 && !isOn()) {
            LOG.warn("aof-keep-history is 0, so the next rewrite removes the {} bytes of kept AOF files", keptBytes);
        }
    }

    boolean isOn() {
        return keepSeconds.get() > 0;
    }

    long keptBytes() {
        return keptBytes;
    }

    /** A worker runs this. The rewrite goes on after a failure, because on a full disk it is what makes room. */
    static void keepCurrent(AofFolder folder, long successor, Succession succession) {
        try {
            folder.history().keepCurrent(successor, succession);
        } catch (IOException e) {
            LOG.error("Cannot keep the replaced AOF files, so the history may have a gap: {}", e.toString());
        }
    }

    /** Removes what a generation that has just been committed replaces, unless that is to be kept. */
    void committed(long generation) {
        AofFolder files = folder.get();
        boolean keeps = isOn();
        submit(
                generation,
                Set.of(),
                () -> files.removeBefore(generation, keeps ? files.history().all() : List.of()));
    }

    /**
     * Removes the generations whose time is up, and returns whether any may have to be removed later. It runs in every
     * turn, so it looks only at the oldest until that one is due.
     */
    boolean removeExpired() {
        if (replacedMs.isEmpty() && !hasFailed) {
            return false;
        }
        long nowMs = clock.monotonicMs();
        boolean isDue = hasFailed ? nowMs - failedMs >= RETRY_PERIOD_MS : hasExpired(oldestReplacedMs, nowMs);
        if (pendingTasks == 0 && isDue) {
            Set<Long> expired = new HashSet<>(replacedMs.keySet());
            expired.removeIf(successor -> !hasExpired(requireNonNull(replacedMs.get(successor)), nowMs));
            submit(NO_GENERATION, expired, () -> {});
        }
        return true;
    }

    private boolean hasExpired(long sinceMs, long nowMs) {
        return (isOn() || wasSet) && nowMs - sinceMs >= keepSeconds.get() * 1000L;
    }

    private void submit(long newGeneration, Set<Long> expired, Worker.Task first) {
        HistoryFiles history = folder.get().history();
        List<OnDisk> left = new ArrayList<>();
        pendingTasks++;
        Worker.Task task = () -> {
            first.run();
            left.addAll(tidy(history, expired));
        };
        worker.submit(task, failure -> {
            pendingTasks--;
            if (failure == null) {
                note(left, newGeneration);
            } else {
                fail(failure);
            }
        });
    }

    /** Removes the expired generations and those that lack files, and returns the others. */
    private static List<OnDisk> tidy(HistoryFiles history, Set<Long> expired) throws IOException {
        List<OnDisk> left = new ArrayList<>();
        for (KeptGeneration kept : history.all()) {
            if (expired.contains(kept.successor()) || !history.isWhole(kept)) {
                history.remove(kept);
            } else {
                left.add(new OnDisk(kept.successor(), kept.succession().cutMs(), history.bytesOf(kept)));
            }
        }
        return left;
    }

    private void note(List<OnDisk> found, long newGeneration) {
        Map<Long, Long> times = new HashMap<>();
        for (OnDisk kept : found) {
            long ageMs = kept.successor() == newGeneration ? 0 : Math.max(0, clock.liveMs() - kept.cutMs());
            times.put(kept.successor(), replacedMs.getOrDefault(kept.successor(), clock.monotonicMs() - ageMs));
        }
        replacedMs = times;
        oldestReplacedMs = times.values().stream().reduce(Long.MAX_VALUE, Math::min);
        keptBytes = found.stream().mapToLong(OnDisk::bytes).sum();
        hasFailed = false;
    }

    private void fail(IOException failure) {
        LOG.warn("Cannot remove files that the AOF no longer needs: {}", failure.toString());
        hasFailed = true;
        failedMs = clock.monotonicMs();
    }
}

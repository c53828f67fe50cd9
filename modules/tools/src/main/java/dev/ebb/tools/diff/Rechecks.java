package dev.ebb.tools.diff;

import dev.ebb.client.Info;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.spill.SpillFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Looks again at the keys that seemed to differ, because a running server may have written them between the readings of
 * the two sides. It goes over them in rounds, and each key ends in one of three ways:
 *
 * <ul>
 *   <li>The sides agree, or one shows what the other showed a round earlier. The key is equal.
 *   <li>Neither side changes for {@link #STILL_MS}. The key differs.
 *   <li>It is still changing after {@link #PATIENCE_MS}. It is reported as such, and never as equal.
 * </ul>
 */
final class Rechecks {
    private static final long STILL_MS = 500;
    private static final long PATIENCE_MS = 5000;
    /** However long a round takes, a key is looked at this often before it is given up. */
    private static final int MIN_ROUNDS = 5;

    private static final int KEYS_PER_BATCH = 200;
    private static final Duration PAUSE = Duration.ofMillis(5);

    private final @Nullable LiveSide a;
    private final @Nullable LiveSide b;
    private final LongSupplier nowMs;
    private final Differences differences;
    private final Progress progress;
    private final long startNanos = System.nanoTime();
    private int round;
    private long done;

    /** A side that is null is a file, which does not change. */
    Rechecks(
            @Nullable LiveSide a,
            @Nullable LiveSide b,
            LongSupplier nowMs,
            Differences differences,
            Progress progress) {
        this.a = a;
        this.b = b;
        this.nowMs = nowMs;
        this.differences = differences;
        this.progress = progress;
    }

    /** Settles each key in the file, and closes the file. */
    void run(SpillFile<KeyPair> suspects, Path folder) throws IOException {
        SpillFile<KeyPair> left = suspects;
        try {
            for (round = 1; left.count() > 0; round++) {
                try (SpillFile<KeyPair> current = left) {
                    left = new SpillFile<>(folder, KeyPair::read);
                    runRound(current, left);
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        } finally {
            left.close();
        }
    }

    private void runRound(SpillFile<KeyPair> suspects, SpillFile<KeyPair> left) throws IOException {
        if (a != null && b != null) {
            awaitReplica(a, b);
            awaitReplica(b, a);
        }
        done = 0;
        List<KeyPair> batch = new ArrayList<>();
        suspects.forEach(pair -> {
            batch.add(pair);
            if (++done == suspects.count() || batch.size() == KEYS_PER_BATCH) {
                lookAgain(batch, left);
                batch.clear();
                progress.report("Looking again at the keys that seem to differ", done, suspects.count());
            }
        });
    }

    private void lookAgain(List<KeyPair> batch, SpillFile<KeyPair> left) throws IOException {
        List<KeyName> names = batch.stream().map(KeyPair::name).toList();
        Map<KeyName, Fingerprint> inA = a == null ? Map.of() : a.fetch(names);
        Map<KeyName, Fingerprint> inB = b == null ? Map.of() : b.fetch(names);
        long momentMs = nowMs.getAsLong();
        for (KeyPair pair : batch) {
            KeyName name = pair.name();
            KeyPair fresh = new KeyPair(
                    name, a == null ? pair.a() : inA.get(name), b == null ? pair.b() : inB.get(name), elapsedMs());
            settle(pair.asOf(momentMs), fresh.asOf(momentMs), left);
        }
    }

    private void settle(KeyPair before, KeyPair now, SpillFile<KeyPair> left) throws IOException {
        // A sighting from the first reading may be minutes old, and proves nothing about the present.
        boolean followed = round > 1
                && ((now.b() != null && now.b().equals(before.a()))
                        || (now.a() != null && now.a().equals(before.b())));
        if (now.agrees() || followed) {
            return;
        }
        boolean isStill = Objects.equals(before.a(), now.a()) && Objects.equals(before.b(), now.b());
        if (isStill && elapsedMs() - before.changedMs() >= STILL_MS) {
            differences.add(now.name(), now.mismatches());
        } else if (isStill) {
            left.add(before);
        } else if (round >= MIN_ROUNDS && elapsedMs() >= PATIENCE_MS) {
            boolean isOnBothSides = now.a() != null && now.b() != null;
            differences.add(now.name(), isOnBothSides ? Set.of(Mismatch.KEPT_CHANGING) : now.mismatches());
        } else {
            left.add(now);
        }
    }

    /** If one side follows the other, waits until it has what the other has now, so that lag is no difference. */
    private void awaitReplica(LiveSide primary, LiveSide replica) throws IOException {
        Info ahead = primary.replication();
        while (elapsedMs() < PATIENCE_MS && isBehind(replica.replication(), ahead)) {
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private static boolean isBehind(Info replica, Info primary) {
        return replica.says("master_link_status", "up")
                && primary.has("master_replid")
                && replica.says("master_replid", primary.text("master_replid"))
                && replica.number("master_repl_offset") < primary.number("master_repl_offset");
    }

    private long elapsedMs() {
        return Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
    }
}

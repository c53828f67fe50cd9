package dev.ebb.tools.diff;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Value;
import dev.ebb.tools.sources.DataSet;
import dev.ebb.tools.sources.KeyVisitor;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.ServerKeys;
import dev.ebb.tools.spill.SpillFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys in which two data sets differ. Each side is read once, and the {@link Fingerprint} of each key goes to a
 * temporary file, so memory does not grow with the data. A {@link PartitionedJoin} then pairs them. If a side is a running
 * server, the keys that seem to differ go through {@link Rechecks} before they are named.
 *
 * <p>Data that is past its deadline counts as absent: a file or an Ebb replica still shows it where a primary does not.
 *
 * <p>A URL that names a database limits both sides to it. If both name one, those two are compared, under A's number.
 */
public final class DataComparison {
    private static final long JOIN_BYTES = 4 << 20;

    private final Fingerprinter fingerprinter = new Fingerprinter();
    private final DataSet a;
    private final DataSet b;
    private final Options options;
    private final Progress progress;
    private long joined;

    /**
     * @param keys tells which keys to compare
     * @param tolerated a key that differs only in these ways is counted under them, but not as a key that differs
     * @param maxNamed how many of the keys that differ to name
     * @param folder where the temporary files go
     */
    public record Options(Predicate<Slice> keys, Set<Mismatch> tolerated, int maxNamed, Path folder) {}

    private DataComparison(DataSet a, DataSet b, Options options, Progress progress) {
        this.a = a;
        this.b = b;
        this.options = options;
        this.progress = progress;
    }

    public static Differences of(DataSet a, DataSet b, Options options, Progress progress) throws IOException {
        if (a instanceof ServerKeys first && b instanceof ServerKeys second) {
            ClusterPlace ofA = ClusterPlace.of(first.remote());
            ClusterPlace ofB = ClusterPlace.of(second.remote());
            if (ofA != null && ofB != null && ofA.isShardMateOf(ofB)) {
                progress.warn("A and B are nodes of one shard, so only their copies of that shard are compared");
                return new DataComparison(
                                new ServerKeys(first.remote(), true),
                                new ServerKeys(second.remote(), true),
                                options,
                                progress)
                        .run();
            }
            if (ofA != null && ofB != null && ofA.isInClusterOf(ofB)) {
                progress.warn("A and B stand for the same cluster. To check a replica, name it and its own primary");
            }
        }
        return new DataComparison(a, b, options, progress).run();
    }

    private Differences run() throws IOException {
        try (SpillFile<KeyPair> sightings = new SpillFile<>(options.folder(), KeyPair::read);
                SpillFile<KeyPair> suspects = new SpillFile<>(options.folder(), KeyPair::read)) {
            long clockLeadMs = Math.max(clockLeadMs(a), clockLeadMs(b));
            LongSupplier nowMs = () -> System.currentTimeMillis() + clockLeadMs;
            a.forEachKey(new Recorder(sightings, true), progress);
            b.forEachKey(new Recorder(sightings, false), progress);

            Differences differences = new Differences(options.tolerated(), options.maxNamed());
            join(sightings, nowMs.getAsLong(), suspects, differences);
            if (suspects.count() > 0) {
                try (LiveSide liveA = open(a);
                        LiveSide liveB = open(b)) {
                    new Rechecks(liveA, liveB, nowMs, differences, progress).run(suspects, options.folder());
                }
            }
            return differences;
        }
    }

    private void join(SpillFile<KeyPair> sightings, long nowMs, SpillFile<KeyPair> suspects, Differences differences)
            throws IOException {
        boolean canChange = a instanceof ServerKeys || b instanceof ServerKeys;
        new PartitionedJoin(options.folder(), JOIN_BYTES).run(sightings, stored -> {
            KeyPair pair = stored.asOf(nowMs);
            differences.countKey(stored, pair);
            if (!pair.agrees() && canChange) {
                suspects.add(pair);
            } else if (!pair.agrees()) {
                differences.add(pair.name(), pair.mismatches());
            }
            joined += stored.a() != null && stored.b() != null ? 2 : 1;
            progress.report("Comparing", joined, sightings.count());
        });
    }

    /** Asking first also finds a server that cannot be reached before the other side has been read in vain. */
    private static long clockLeadMs(DataSet side) throws IOException {
        try (LiveSide live = open(side)) {
            return live == null ? 0 : live.clockLeadMs();
        }
    }

    private static @Nullable LiveSide open(DataSet side) throws IOException {
        return side instanceof ServerKeys server ? new LiveSide(server) : null;
    }

    private static @Nullable Integer databaseOf(DataSet side, DataSet other) {
        if (side instanceof ServerKeys server && server.remote().url().database() != null) {
            return server.remote().url().database();
        }
        return other instanceof ServerKeys server ? server.remote().url().database() : null;
    }

    /** Writes down the keys of one side. */
    private final class Recorder implements KeyVisitor {
        private final @Nullable Integer reportedDatabase = databaseOf(a, b);
        private final @Nullable Integer onlyDatabase;
        private final SpillFile<KeyPair> sightings;
        private final boolean isA;

        Recorder(SpillFile<KeyPair> sightings, boolean isA) {
            this.sightings = sightings;
            this.isA = isA;
            onlyDatabase = isA ? databaseOf(a, b) : databaseOf(b, a);
        }

        @Override
        public boolean wants(int database, Slice key) {
            return (onlyDatabase == null || onlyDatabase == database)
                    && options.keys().test(key);
        }

        @Override
        public void visit(int database, Value value) throws IOException {
            KeyName name = new KeyName(Objects.requireNonNullElse(reportedDatabase, database), value.key());
            Fingerprint fingerprint = fingerprinter.of(value);
            sightings.add(new KeyPair(name, isA ? fingerprint : null, isA ? null : fingerprint, 0));
        }
    }
}

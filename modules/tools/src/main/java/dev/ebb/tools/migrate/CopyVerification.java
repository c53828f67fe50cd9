package dev.ebb.tools.migrate;

import dev.ebb.client.Info;
import dev.ebb.client.Polling;
import dev.ebb.tools.diff.DataComparison;
import dev.ebb.tools.diff.Differences;
import dev.ebb.tools.diff.KeyProbe;
import dev.ebb.tools.diff.Mismatch;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.ServerKeys;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Makes sure that TO holds what FROM holds, before clients depend on it. */
final class CopyVerification {
    /** Redis and Valkey do not replicate these in full, so any failover of theirs would change them too. */
    private static final Set<Mismatch> UNREPLICATED = Set.of(Mismatch.IDLE_CONSUMERS, Mismatch.DELIVERY_COUNTS);

    private static final int MAX_KEYS_IN_PAUSE = 1000;
    private static final int MAX_KEYS_SHOWN = 20;
    private static final Duration MAX_PAUSE = Duration.ofSeconds(2);

    private final MigrationServer from;
    private final MigrationServer to;
    private final MigrationOptions options;
    private final MigrationMonitor monitor;

    CopyVerification(MigrationServer from, MigrationServer to, MigrationOptions options, MigrationMonitor monitor) {
        this.from = from;
        this.to = to;
        this.options = options;
        this.monitor = monitor;
    }

    static Differences compare(MigrationServer from, MigrationServer to, MigrationOptions options, Progress progress)
            throws IOException {
        Set<Mismatch> tolerated = toleratedWith(from);
        // A server may close a connection that is idle for as long as this takes.
        from.close();
        to.close();
        return DataComparison.of(
                new ServerKeys(from.remote()),
                new ServerKeys(to.remote()),
                new DataComparison.Options(key -> true, tolerated, MAX_KEYS_IN_PAUSE, options.folder()),
                progress);
    }

    /** @throws IOException if a key differs */
    void requireEqualKeys() throws IOException {
        Differences differences = compare(from, to, options, monitor);
        boolean mayBeBusyKeys =
                !options.copiesKeys() && differences.count() > 0 && differences.count() <= MAX_KEYS_IN_PAUSE;
        Differences confirmed = mayBeBusyKeys ? compareInPause(differences) : differences;
        if (confirmed.count() > 0) {
            confirmed.lines().stream().limit(MAX_KEYS_SHOWN).forEach(line -> monitor.say("  " + line));
            throw new IOException(confirmed.summary() + " between FROM (a) and TO (b)"
                    + (options.copiesKeys()
                            ? ". If a client is still writing, stop it, empty TO, and start again"
                            : ""));
        }
        monitor.say(String.format(Locale.ROOT, "No key differs, of %,d.", differences.keysInA()));
        if (toleratedWith(from).contains(Mismatch.DEADLINE)) {
            monitor.warn(
                    "The keys' deadlines were not compared, since a Redis before 7.0 does not pass them on exactly.");
        }
        if (UNREPLICATED.stream().anyMatch(mismatch -> differences.count(mismatch) > 0)) {
            monitor.warn("Some streams have other delivery counts or idle consumers on TO,"
                    + " since FROM does not replicate all of those.");
        }
    }

    /** @param errorsBefore TO's {@code unexpected_error_replies} from before it was told to follow */
    void requireSoundReplica(long errorsBefore) throws IOException {
        Info info = to.info();
        if (info.says("replica_data_incomplete", "1") || info.number("unexpected_error_replies") > errorsBefore) {
            throw new IOException(
                    "TO could not apply some of FROM's writes"
                            + (info.has("replica_skipped_commands")
                                    ? " (" + info.text("replica_skipped_commands") + ")"
                                    : "")
                            + ". Its log has them. Remove the cause, and send TO REPLICAOF NO ONE, FLUSHALL and FUNCTION FLUSH");
        }
        // A replica ignores its maxmemory, and would act on it at its promotion. Only a cache can afford that.
        boolean isCache =
                Stream.of(info, from.info("memory")).noneMatch(side -> side.says("maxmemory_policy", "noeviction"));
        if (info.number("maxmemory") > 0 && info.number("used_memory") > info.number("maxmemory") && !isCache) {
            throw new IOException("the data takes " + info.number("used_memory") + " bytes on TO, which is above its"
                    + " maxmemory, so as a primary it would evict keys or refuse writes. Raise its maxmemory");
        }
    }

    /** Redis before 7.0, which lacks PEXPIRETIME, replicates a TTL as a duration, so a replica's deadline is a little later. */
    private static Set<Mismatch> toleratedWith(MigrationServer from) throws IOException {
        Set<Mismatch> tolerated = EnumSet.copyOf(UNREPLICATED);
        if (!from.offers("PEXPIRETIME")) {
            tolerated.add(Mismatch.DEADLINE);
        }
        return tolerated;
    }

    /** A key that is written all the time can be compared only while FROM holds its writes and TO has caught up. */
    private Differences compareInPause(Differences suspects) throws IOException {
        try (KeyProbe probe = new KeyProbe(from.remote(), to.remote())) {
            from.call("CLIENT", "PAUSE", Long.toString(MAX_PAUSE.toMillis()), "WRITE");
            try {
                long offset = from.replication().offset();
                Polling.until(() -> to.replication().offset() >= offset, MAX_PAUSE);
                return probe.compare(List.copyOf(suspects.named().keySet()), toleratedWith(from));
            } finally {
                from.ask("CLIENT", "UNPAUSE");
            }
        }
    }
}

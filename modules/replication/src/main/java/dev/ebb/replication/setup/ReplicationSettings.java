package dev.ebb.replication.setup;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntax;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.replication.link.Address;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Replication's directives and thresholds. */
public final class ReplicationSettings {

    private static final int MAX = Integer.MAX_VALUE;

    private final Directive<Optional<Address>> primary;
    private final Directive<String> password;
    private final Directive<String> user;
    private final Directive<Boolean> readOnly;
    private final Directive<Boolean> servesStaleData;
    private final Directive<Boolean> protectsData;
    private final Directive<Integer> priority;
    private final Directive<Boolean> announced;
    private final Directive<String> announcedHost;
    private final Directive<Integer> announcedPort;
    private final Directive<Long> backlogBytes;
    private final Directive<Integer> backlogTtlSeconds;
    private final Directive<Integer> timeoutSeconds;
    private final Directive<Integer> pingSeconds;
    private final Directive<Boolean> delaysSync;
    private final Directive<Integer> syncDelaySeconds;
    private final Directive<DisklessLoad> disklessLoad;
    private final Directive<Integer> minReplicas;
    private final Directive<Integer> maxLagSeconds;
    private final Directive<Integer> shutdownSeconds;
    private final int minBacklogBytes;
    private final int bytesPerTurn;
    private final int uploadPieceBytes;
    private final int downloadQueueBytes;
    private final int loadLeadBytes;
    private final int readAhead;
    private final int linkRoomBytes;

    @SuppressWarnings("checkstyle:MethodLength")
    public ReplicationSettings(Directives directives) {
        primary = directives
                .declare(
                        "replicaof",
                        new PrimarySyntax(),
                        Optional.empty(),
                        "Makes this server a replica of the one at that address. The REPLICAOF command changes it.")
                .alias("slaveof")
                .fixedAtStart();
        password = directives
                .text("masterauth", "", "The password that a replica gives its primary.")
                .alias("primaryauth")
                .sensitive();
        user = directives
                .text("masteruser", "", "The user that goes with `masterauth`.")
                .alias("primaryuser")
                .sensitive();
        readOnly = directives
                .yesNo(
                        "replica-read-only",
                        true,
                        "A replica refuses its clients' writes. With `no` it takes them, and passes them to nobody.")
                .alias("slave-read-only");
        servesStaleData = directives
                .yesNo(
                        "replica-serve-stale-data",
                        true,
                        "A replica answers from the data that it has while its link is down. With `no` it answers MASTERDOWN.")
                .alias("slave-serve-stale-data");
        protectsData = directives.yesNo(
                "replica-protect-data",
                false,
                "A replica that holds data refuses a full sync from a primary that started with none, until it is sent REPLICAOF.");
        priority = directives
                .integer(
                        "replica-priority",
                        100,
                        0,
                        MAX,
                        "Sentinel promotes the replica with the lowest priority, but never a replica whose priority is 0.")
                .alias("slave-priority");
        announced = directives.yesNo(
                "replica-announced",
                true,
                "Whether Sentinel should tell clients about this replica. Ebb only shows the value in INFO.");
        announcedHost = directives
                .text(
                        "replica-announce-ip",
                        "",
                        "The address under which the primary lists this replica, if not the one that it connects from.")
                .alias("slave-announce-ip");
        announcedPort = directives
                .integer(
                        "replica-announce-port",
                        0,
                        0,
                        Address.MAX_PORT,
                        "The port under which the primary lists this replica. 0 is `port`.")
                .alias("slave-announce-port");
        backlogBytes = directives.size(
                "repl-backlog-size",
                1024 * 1024,
                1,
                "How many bytes of recent changes a primary keeps for replicas that reconnect, 16 KiB at least. The memory is allocated only as the backlog fills.");
        backlogTtlSeconds = directives.integer(
                "repl-backlog-ttl",
                3600,
                0,
                MAX,
                "A primary drops its backlog after so many seconds without a replica. 0 is never.");
        timeoutSeconds = directives.integer(
                "repl-timeout", 60, 1, MAX, "Either side closes a link that has been silent for so many seconds.");
        pingSeconds = directives
                .integer(
                        "repl-ping-replica-period",
                        10,
                        1,
                        MAX,
                        "The seconds between a primary's PINGs to its replicas. Keep it under `repl-timeout`.")
                .alias("repl-ping-slave-period");
        delaysSync = directives.yesNo(
                "repl-diskless-sync",
                true,
                "Whether `repl-diskless-sync-delay` applies. The snapshot goes through a file either way.");
        syncDelaySeconds = directives.integer(
                "repl-diskless-sync-delay",
                5,
                0,
                MAX,
                "The seconds that a full sync waits for more replicas to share its snapshot.");
        disklessLoad = directives.choice(
                "repl-diskless-load",
                DisklessLoad.ON_EMPTY_DB,
                "Whether a replica loads a snapshot while it is still arriving. `disabled`: never. `on-empty-db` and `swapdb`: only if the replica holds no data. The other two: always, after deleting the old data.");
        minReplicas = directives
                .integer(
                        "min-replicas-to-write",
                        0,
                        0,
                        MAX,
                        "A primary answers writes with NOREPLICAS while fewer replicas are within `min-replicas-max-lag`.")
                .alias("min-slaves-to-write");
        maxLagSeconds = directives
                .integer(
                        "min-replicas-max-lag",
                        10,
                        0,
                        MAX,
                        "The seconds for which a silent replica still counts for `min-replicas-to-write`. 0 turns that check off.")
                .alias("min-slaves-max-lag");
        shutdownSeconds = directives.integer(
                "shutdown-timeout",
                10,
                0,
                MAX,
                "The seconds that a shutdown waits for replicas to catch up, with writes paused.");
        minBacklogBytes = directives.threshold("smallest-backlog-bytes", 1, 16 * 1024);
        bytesPerTurn = directives.threshold("stream-bytes-to-a-replica-in-a-turn", 256, 1024 * 1024);
        uploadPieceBytes = directives.threshold("full-sync-upload-piece-bytes", 64, 1024 * 1024);
        downloadQueueBytes = directives.threshold("full-sync-download-queue-bytes", 1, 1024 * 1024);
        loadLeadBytes = directives.threshold("full-sync-load-lead-bytes", 16, 2 * 1024 * 1024);
        readAhead = directives.threshold("replica-read-ahead-requests", 1, 32);
        linkRoomBytes = directives.threshold("replica-link-room-bytes", 1, 256 * 1024);
    }

    public @Nullable Address primary() {
        return primary.get().orElse(null);
    }

    public void setPrimary(@Nullable Address address) {
        primary.set(Optional.ofNullable(address));
    }

    public String password() {
        return password.get();
    }

    public String user() {
        return user.get();
    }

    public boolean isReadOnly() {
        return readOnly.get();
    }

    public boolean servesStaleData() {
        return servesStaleData.get();
    }

    public boolean protectsData() {
        return protectsData.get();
    }

    public int priority() {
        return priority.get();
    }

    public boolean isAnnounced() {
        return announced.get();
    }

    public String announcedHost() {
        return announcedHost.get();
    }

    public int announcedPort(int listeningPort) {
        return announcedPort.get() == 0 ? listeningPort : announcedPort.get();
    }

    public long backlogBytes() {
        return Math.max(minBacklogBytes, backlogBytes.get());
    }

    public long backlogTtlMs() {
        return backlogTtlSeconds.get() == 0 ? Long.MAX_VALUE : backlogTtlSeconds.get() * 1000L;
    }

    public long timeoutMs() {
        return timeoutSeconds.get() * 1000L;
    }

    public long pingPeriodMs() {
        return pingSeconds.get() * 1000L;
    }

    public long syncDelayMs() {
        return delaysSync.get() ? syncDelaySeconds.get() * 1000L : 0;
    }

    public DisklessLoad disklessLoad() {
        return disklessLoad.get();
    }

    public int minReplicas() {
        return minReplicas.get();
    }

    public int maxLagSeconds() {
        return maxLagSeconds.get();
    }

    public long shutdownTimeoutMs() {
        return shutdownSeconds.get() * 1000L;
    }

    /** How much may wait in a replica's socket. The rest stays in the backlog. */
    public int linkRoomBytes() {
        return linkRoomBytes;
    }

    /** How much of the stream one replica is sent before the clients get their turn. */
    public int bytesPerTurn() {
        return bytesPerTurn;
    }

    /** How much of a snapshot file is read for a replica at a time. */
    public int uploadPieceBytes() {
        return uploadPieceBytes;
    }

    /** How much of an arriving snapshot may wait for the disk before the link stops being read. */
    public int downloadQueueBytes() {
        return downloadQueueBytes;
    }

    /** How far the download of a snapshot has to be ahead of its load. */
    public int loadLeadBytes() {
        return loadLeadBytes;
    }

    /** How many requests of the stream are parsed together, so that their keys can be prefetched. */
    public int readAhead() {
        return readAhead;
    }

    private static final class PrimarySyntax implements Syntax<Optional<Address>> {
        @Override
        public Optional<Address> parse(List<String> words) {
            if (words.equals(List.of("")) || String.join(" ", words).equalsIgnoreCase("no one")) {
                return Optional.empty();
            }
            if (words.size() != 2) {
                throw new IllegalArgumentException("wrong number of arguments: it takes " + describe());
            }
            return Optional.of(
                    new Address(words.get(0), (int) Syntaxes.parseInteger(words.get(1), 0, Address.MAX_PORT)));
        }

        @Override
        public List<String> format(Optional<Address> value) {
            return value.map(address -> List.of(address.host(), Integer.toString(address.port())))
                    .orElse(List.of());
        }

        @Override
        public String describe() {
            return "a host and a port, or `no one`";
        }

        @Override
        public boolean isList() {
            return true;
        }
    }
}

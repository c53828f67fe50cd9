package dev.ebb.tools.migrate;

import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.client.Polling;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Makes TO a replica of FROM, and waits for the sync. */
final class ReplicaSetup {
    /** Each full sync costs FROM a snapshot, so TO is not left to fail at them for ever. */
    private static final int MAX_FULL_SYNCS = 3;

    private final MigrationServer from;
    private final MigrationServer to;
    private final MigrationOptions options;
    private final MigrationMonitor monitor;
    private long fullSyncsBefore;

    ReplicaSetup(MigrationServer from, MigrationServer to, MigrationOptions options, MigrationMonitor monitor) {
        this.from = from;
        this.to = to;
        this.options = options;
        this.monitor = monitor;
    }

    /** Where TO reaches FROM. */
    static HostPort addressOf(MigrationServer from, MigrationOptions options) {
        return Objects.requireNonNullElse(options.fromAddress(), from.address());
    }

    /** Returns TO's address as FROM knows it, which is the name that FAILOVER takes. */
    HostPort run() throws IOException {
        fullSyncsBefore = from.info("stats").number("sync_full");
        boolean hasNewAddress = configure();
        HostPort primary = addressOf(from, options);
        to.call("REPLICAOF", primary.host(), Integer.toString(primary.port()));
        if (hasNewAddress) {
            // A replica announces its address only when it connects.
            to.call("CLIENT", "KILL", "TYPE", "master");
        }
        while (!isInSync()) {
            if (!Polling.until(() -> isInSync() || isSyncing(), options.timeout())) {
                throw new IOException(whyNotFollowing(primary));
            }
            Polling.until(() -> isInSync() || !isSyncing(), options.timeout());
        }
        HostPort target = findAddressOfTo();
        // FROM learns a moment after TO that the sync has ended, and refuses a FAILOVER until then.
        Polling.until(() -> from.replication().isOnline(target), options.timeout());
        return target;
    }

    private String whyNotFollowing(HostPort primary) throws IOException {
        return to.replication().isLinked()
                ? "at " + primary + " TO has found another server than FROM, and has copied that one's data. Send TO"
                        + " REPLICAOF NO ONE, FLUSHALL and FUNCTION FLUSH, and give FROM's address with --from-address"
                : "TO could not follow FROM at " + primary + ". Its log says why."
                        + " If it must use another address, give that with --from-address";
    }

    /** Returns whether TO now announces another address. */
    private boolean configure() throws IOException {
        for (Map.Entry<String, String> setting : from.linkSettings().entrySet()) {
            to.configure(setting.getKey(), setting.getValue());
        }
        Map<String, String> before = to.settings();
        HostPort announced = options.toAddress();
        if (announced != null) {
            to.configure("replica-announce-ip", announced.host());
            to.configure("replica-announce-port", Integer.toString(announced.port()));
        } else if (from.isTls() != to.isTls() && "0".equals(before.get("replica-announce-port"))) {
            // A replica announces the port for the kind of link that it has, and FROM is to dial the other kind.
            to.configure("replica-announce-port", before.getOrDefault(to.isTls() ? "tls-port" : "port", "0"));
        }
        return !to.settings().equals(before);
    }

    private boolean isInSync() throws IOException {
        ReplicationStatus status = to.replication();
        Info info = status.info();
        boolean knowsSize = info.has("master_sync_total_bytes") && info.number("master_sync_total_bytes") > 0;
        monitor.report(
                "TO is receiving FROM's data",
                knowsSize ? info.number("master_sync_read_bytes") : 0,
                knowsSize ? info.number("master_sync_total_bytes") : 0);
        if (status.isLinked()) {
            return status.follows(from.replication());
        }
        if (from.info("stats").number("sync_full") - fullSyncsBefore > MAX_FULL_SYNCS) {
            to.call("REPLICAOF", "NO", "ONE");
            throw new IOException("TO failed at " + MAX_FULL_SYNCS + " full syncs, and has been told to stop. Its log"
                    + " and FROM's say why. A module may keep data outside its keys, which Ebb refuses."
                    + " Under many writes, raise FROM's client-output-buffer-limit for replicas");
        }
        return false;
    }

    /** While FROM prepares its snapshot, only FROM knows of the sync. */
    private boolean isSyncing() throws IOException {
        Info ofTo = to.info();
        return ofTo.says("master_sync_in_progress", "1")
                || ofTo.says("loading", "1")
                || from.replication().isServingFullSync();
    }

    private HostPort findAddressOfTo() throws IOException {
        Map<String, String> settings = to.settings();
        String announcedPort = settings.getOrDefault("replica-announce-port", "0");
        String port = announcedPort.equals("0") ? settings.get(to.isTls() ? "tls-port" : "port") : announcedPort;
        List<HostPort> candidates = from.replication().replicas().stream()
                .filter(replica -> Integer.toString(replica.port()).equals(port))
                .distinct()
                .toList();
        if (candidates.size() > 1) {
            // FROM's other replicas use the same port, on other machines.
            String announcedHost = settings.getOrDefault("replica-announce-ip", "");
            String host = announcedHost.isEmpty() ? to.ownAddress().host() : announcedHost;
            candidates = candidates.stream()
                    .filter(replica -> replica.host().equals(host))
                    .toList();
        }
        if (candidates.size() != 1) {
            throw new IOException("it is not clear which of FROM's replicas is TO. Give its address with --to-address");
        }
        return candidates.get(0);
    }
}

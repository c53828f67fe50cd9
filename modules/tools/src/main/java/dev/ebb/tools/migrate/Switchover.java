package dev.ebb.tools.migrate;

import dev.ebb.client.HostPort;
import dev.ebb.client.Polling;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Has FROM and TO change places, by FAILOVER.
 *
 * <p>FAILOVER answers OK at once and may still come to nothing. Its time-out covers only the wait for TO to catch up:
 * after that FROM is a replica that dials TO for ever, and no server takes writes. So this class watches the failover,
 * aborts one that is stuck, and then reads the outcome from the two servers' roles.
 *
 * <p>Invariant: it ends with exactly one primary, if it can reach both servers. It does not heed a request to stop.
 */
final class Switchover {
    /** What a server without the setting, or without CONFIG, is taken to have. */
    private static final Map<String, String> USUAL =
            Map.of("masteruser", "", "masterauth", "", "tls-replication", "no", "replica-read-only", "yes");

    private final MigrationServer from;
    private final MigrationServer to;
    private final MigrationOptions options;
    private final MigrationMonitor monitor;
    private final Map<String, String> replacedSettings = new HashMap<>();

    /** Throws if it is not met. */
    interface Requirement {
        void require() throws IOException;
    }

    Switchover(MigrationServer from, MigrationServer to, MigrationOptions options, MigrationMonitor monitor) {
        this.from = from;
        this.to = to;
        this.options = options;
        this.monitor = monitor;
    }

    /** Whether TO is the primary and FROM follows it, or at least followed it when TO was promoted. */
    boolean isComplete() throws IOException {
        ReplicationStatus ofFrom = from.replication();
        ReplicationStatus ofTo = to.replication();
        return ofTo.isPrimary()
                && !ofFrom.isPrimary()
                && !ofFrom.isFailingOver()
                && ofTo.hasReached(ofFrom.id(), ofFrom.offset());
    }

    /**
     * @param target TO's address as FROM knows it
     * @param soundness is asked first if the failover comes to nothing, as it does once TO has skipped a write
     */
    void run(HostPort target, Requirement soundness) throws IOException {
        ReplicationStatus before = from.replication();
        try {
            prepareFrom();
            // Writes are held until TO has caught up, so that should have little left to do.
            Polling.until(() -> to.replication().offset() >= before.offset(), options.timeout());
            String timeoutMs = Long.toString(options.timeout().toMillis() / 2);
            from.call("FAILOVER", "TO", target.host(), Integer.toString(target.port()), "TIMEOUT", timeoutMs);
        } catch (IOException e) {
            // A FAILOVER whose reply was lost may be under way all the same.
            settle();
            if (!isComplete()) {
                throw e;
            }
        }
        settle();
        if (!isComplete()) {
            soundness.require();
            throw new IOException("the failover did not happen, and FROM's log says why. TO may lag too far behind, or"
                    + " FROM may not reach it at " + target + ". Give another address with --to-address");
        }
        if (!to.replication().hasReached(before.id(), before.offset())) {
            throw new IOException("TO is the primary, but its history does not continue FROM's. Did a server restart?");
        }
    }

    /** Waits for the end of any failover on FROM, and forces an end if there is none. */
    void settle() throws IOException {
        if (!Polling.until(() -> !from.replication().isFailingOver(), options.timeout())) {
            abort();
        }
        if (!from.replication().isPrimary()) {
            return;
        }
        for (Map.Entry<String, String> setting : replacedSettings.entrySet()) {
            from.configure(setting.getKey(), setting.getValue());
        }
        replacedSettings.clear();
        demoteIfPromoted();
    }

    /** Checks by their replies that TO takes writes and FROM refuses them. The write that it sends changes nothing. */
    void verify() throws IOException {
        String[] write = {"SET", "ebb-migrate:" + UUID.randomUUID(), "", "XX"};
        if (!(from.ask(write) instanceof Reply.Failure)) {
            throw new IOException(
                    "FROM still takes writes, which TO will never see. Set replica-read-only yes on FROM");
        }
        ReplicationStatus ofTo = to.replication();
        boolean isFollowed = Polling.until(
                () -> {
                    ReplicationStatus ofFrom = from.replication();
                    return ofFrom.isLinked() && ofFrom.hasReached(ofTo.id(), ofTo.offset());
                },
                options.timeout());
        to.require("a write", to.ask(write));
        if (!isFollowed) {
            monitor.warn("FROM does not keep up with TO, so there is no way back. TO's log says why.");
        }
    }

    /** FROM is about to be a replica: it must get into TO, and must not take writes that would go nowhere. */
    private void prepareFrom() throws IOException {
        Map<String, String> wanted = new HashMap<>(to.linkSettings());
        wanted.put("replica-read-only", "yes");
        Map<String, String> present = new HashMap<>(USUAL);
        present.putAll(from.settings());
        for (Map.Entry<String, String> setting : wanted.entrySet()) {
            String former = present.getOrDefault(setting.getKey(), "");
            if (!former.equals(setting.getValue())) {
                from.configure(setting.getKey(), setting.getValue());
                replacedSettings.put(setting.getKey(), former);
            }
        }
    }

    /** FROM's request to take over may reach TO at any moment, so TO holds its writes until the roles are clear. */
    private void abort() throws IOException {
        try {
            to.call("CLIENT", "PAUSE", Long.toString(options.timeout().toMillis()), "WRITE");
        } catch (IOException e) {
            // With TO out of reach, FROM is the only server that can serve the clients.
            from.ask("FAILOVER", "ABORT");
            return;
        }
        try {
            ReplicationStatus ofTo = to.replication();
            if (ofTo.isPrimary() && !ofTo.isContainedIn(from.replication())) {
                throw new IOException("TO has taken over and moved on, but FROM has not noticed. Do not abort FROM's"
                        + " failover: point the clients at TO, and stop FROM");
            }
            from.ask("FAILOVER", "ABORT");
            if (from.replication().isPrimary()) {
                demoteIfPromoted();
            }
        } finally {
            to.ask("CLIENT", "UNPAUSE");
        }
    }

    /** TO may have taken over just as FROM gave up. As long as it has had no write, it can go back without a loss. */
    private void demoteIfPromoted() throws IOException {
        ReplicationStatus ofTo = to.replication();
        if (ofTo.isPrimary() && ofTo.isContainedIn(from.replication())) {
            HostPort primary = ReplicaSetup.addressOf(from, options);
            to.call("REPLICAOF", primary.host(), Integer.toString(primary.port()));
        }
    }
}

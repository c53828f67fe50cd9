package dev.ebb.tools.migrate;

import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.client.Remote;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * One run of {@code ebb migrate}.
 *
 * <pre>
 * check -> copy the users -> follow ----------> compare -> fail over -> verify
 *                         -> copy the keys ---> compare                           (if the writers are stopped)
 * </pre>
 *
 * <p>It keeps no state of its own. Every step may be repeated, and the servers' roles tell how far an earlier run has
 * got. Until the failover FROM is the only server that takes writes, so a run can fail or stop anywhere at no cost.
 */
public final class MigrationRun {
    private final MigrationServer from;
    private final MigrationServer to;
    private final MigrationOptions options;
    private final MigrationMonitor monitor;
    private final Switchover switchover;
    private boolean hasChangedAnything;

    public MigrationRun(Remote from, Remote to, MigrationOptions options, MigrationMonitor monitor) throws IOException {
        for (Remote remote : List.of(from, to)) {
            if (Objects.requireNonNullElse(remote.url().database(), 0) != 0) {
                throw new IOException("a migration moves all databases, so leave the number out of " + remote);
            }
        }
        this.from = new MigrationServer("FROM", from, options.timeout());
        this.to = new MigrationServer("TO", to, options.timeout());
        this.options = options;
        this.monitor = monitor;
        switchover = new Switchover(this.from, this.to, options, monitor);
    }

    /** @throws IOException after it has said what state the servers are in */
    public void run() throws IOException {
        try (from;
                to) {
            try {
                runSteps();
            } catch (UncheckedIOException e) {
                describeServers();
                throw e.getCause();
            } catch (IOException | RuntimeException e) {
                describeServers();
                throw e;
            }
        }
    }

    private void runSteps() throws IOException {
        identifyServers();
        ReplicationStatus ofFrom = from.replication();
        if (ofFrom.isFailingOver()) {
            ReplicationStatus ofTo = to.replication();
            boolean involvesTo = ofTo.follows(ofFrom) || ofTo.hasReached(ofFrom.id(), ofFrom.offset());
            if (options.onlyChecks() || !involvesTo) {
                throw new IOException(from + " " + ofFrom.describe() + ". Try again when that has ended");
            }
            monitor.say("Waiting for the failover that FROM has begun.");
            hasChangedAnything = true;
            switchover.settle();
        }
        if (switchover.isComplete()) {
            monitor.say("The move is already done.");
            if (!options.onlyChecks()) {
                finish();
            }
            return;
        }

        monitor.say("Checking what Ebb lacks.");
        UserTransfer users = new UserTransfer(from, to);
        new Preflight(from, to, options, monitor).run(users);
        if (options.onlyChecks()) {
            monitor.say("Nothing stops the move. Nothing was changed.");
            return;
        }

        if (options.copiesUsers()) {
            beginStep("Copying the users.");
            int count = users.copy(options.timeout());
            monitor.say("Copied " + count + (count == 1 ? " user." : " users."));
            saveUsers();
        }
        if (options.copiesKeys()) {
            copyKeys();
        } else {
            followAndFailOver();
        }
    }

    private void identifyServers() throws IOException {
        Info ofFrom = from.info("server");
        Info ofTo = infoOfTo();
        if (ofFrom.has("run_id") && ofTo.says("run_id", ofFrom.text("run_id"))) {
            throw new IOException("FROM and TO are the same server");
        }
        if (ofTo.says("redis_mode", "cluster") && !Collections.disjoint(shardsOf(from), shardsOf(to))) {
            throw new IOException("FROM and TO are nodes of the same cluster");
        }
        if (!ofTo.says("server_name", "ebb")) {
            throw new IOException(to + " is not Ebb. The old server comes first, and Ebb second");
        }
        if (ofFrom.says("redis_mode", "sentinel") || ofFrom.says("server_mode", "sentinel")) {
            throw new IOException(from + " is a Sentinel. Name the primary that it watches");
        }
    }

    /** If TO refuses the login in its URL, this goes on with FROM's: an earlier run may have replaced TO's user. */
    private Info infoOfTo() throws IOException {
        try {
            return to.info("server");
        } catch (IOException refusal) {
            if (!options.copiesUsers() || !String.valueOf(refusal.getMessage()).matches(".*(AUTH|NOPERM).*")) {
                throw refusal;
            }
            to.signInLike(from);
            try {
                return to.info("server");
            } catch (IOException e) {
                throw refusal;
            }
        }
    }

    private void followAndFailOver() throws IOException {
        beginStep("Making TO follow FROM.");
        long errorsBefore = to.info("stats").number("unexpected_error_replies");
        HostPort target = new ReplicaSetup(from, to, options, monitor).run();

        CopyVerification verification = new CopyVerification(from, to, options, monitor);
        verification.requireSoundReplica(errorsBefore);
        if (options.compares()) {
            beginStep("Comparing the data.");
            verification.requireEqualKeys();
            verification.requireSoundReplica(errorsBefore);
        }

        beginStep("Failing over to " + target + ".");
        monitor.stopIfRequested();
        switchover.run(target, () -> verification.requireSoundReplica(errorsBefore));
        finish();
    }

    private void copyKeys() throws IOException {
        beginStep("Copying the keys and functions.");
        new StoppedCopy(from, to, options.folder(), monitor).run();
        if (options.compares()) {
            beginStep("Comparing the data.");
            new CopyVerification(from, to, options, monitor).requireEqualKeys();
        }
        monitor.say("Done: TO has FROM's data. Point the clients at " + to.address()
                + ". FROM still takes writes, and TO will not see them.");
    }

    private void finish() throws IOException {
        hasChangedAnything = true;
        switchover.verify();
        if (hasConfigurationFile(to)) {
            // The file may have a replicaof line, from the operator or from the saving of the users.
            warnIfRefused("CONFIG REWRITE", to.ask("CONFIG", "REWRITE"));
        }
        monitor.say("Done: " + to + " is the primary and takes writes. " + from + " is its replica and refuses them.");
        monitor.say("Point the clients at TO. Before either server restarts, see that FROM's configuration makes it"
                + " a replica and that TO's does not.");
    }

    private void saveUsers() throws IOException {
        if (to.isGroupMember()) {
            // A group keeps its users in its log.
            return;
        }
        if (!to.settings().getOrDefault("aclfile", "").isEmpty()) {
            warnIfRefused("ACL SAVE", to.ask("ACL", "SAVE"));
        } else if (hasConfigurationFile(to)) {
            warnIfRefused("CONFIG REWRITE", to.ask("CONFIG", "REWRITE"));
        } else {
            monitor.warn("TO has neither an aclfile nor a configuration file, so a restart loses these users.");
        }
    }

    private void warnIfRefused(String command, Reply reply) {
        if (reply instanceof Reply.Failure) {
            monitor.warn(command + " failed on TO, so a restart loses its users or its role: " + reply.text());
        }
    }

    private void beginStep(String announcement) {
        monitor.stopIfRequested();
        monitor.say(announcement);
        hasChangedAnything = true;
    }

    private void describeServers() {
        if (!hasChangedAnything) {
            monitor.say("Nothing was changed.");
            return;
        }
        for (MigrationServer server : List.of(from, to)) {
            server.close();
            try {
                monitor.say(server + " " + server.replication().describe() + ".");
            } catch (IOException e) {
                monitor.say(server + " does not answer, so its role is unknown.");
            }
        }
        monitor.say("Keep the clients on FROM as long as it is a primary. Run the same command again to go on.");
    }

    private static List<HostPort> shardsOf(MigrationServer server) throws IOException {
        return server.primaries().stream().map(MigrationServer::address).toList();
    }

    private static boolean hasConfigurationFile(MigrationServer server) throws IOException {
        return !server.info("server").says("config_file", "");
    }
}

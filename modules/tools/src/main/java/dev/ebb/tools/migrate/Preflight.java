package dev.ebb.tools.migrate;

import dev.ebb.client.Info;
import dev.ebb.resp.Reply;
import dev.ebb.tools.diff.Differences;
import dev.ebb.tools.diff.Mismatch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The first step of a migration: all that can be known of it beforehand. It changes nothing on either server. */
final class Preflight {
    /** What FROM's user must be allowed: on FROM, on the replication link, and on TO once that has FROM's users. */
    private static final List<String> NEEDED_RIGHTS = List.of(
            "PSYNC ? -1", "REPLCONF", "FAILOVER", "REPLICAOF no one", "DUMP key", "SET key value", "CLIENT PAUSE 0");

    private final MigrationServer from;
    private final MigrationServer to;
    private final MigrationOptions options;
    private final MigrationMonitor monitor;
    private final CheckResults results = new CheckResults();

    Preflight(MigrationServer from, MigrationServer to, MigrationOptions options, MigrationMonitor monitor) {
        this.from = from;
        this.to = to;
        this.options = options;
        this.monitor = monitor;
    }

    /** @throws IOException if something stops the move, after all findings have been reported */
    void run(UserTransfer users) throws IOException {
        List<MigrationServer> shards = from.primaries();
        try {
            new CommandCheck(to, options.ignoredCommands(), results).run(shards);
            new DataCheck(databasesOfTo(), results, monitor).run(shards);
            new SettingsCheck(to, results).run(shards);
        } finally {
            shards.forEach(MigrationServer::close);
        }
        if (options.copiesUsers()) {
            users.prepare(results);
        }
        if (from.isSharded() != to.isSharded()) {
            results.warn(
                    "Only " + (from.isSharded() ? "FROM" : "TO") + " is sharded, so clients must connect differently.");
        }
        if (!from.isSharded() && !from.replication().isPrimary()) {
            results.problem(from + " " + from.replication().describe() + ". Name the primary as FROM.");
        }
        checkMethod();
        results.report(monitor);
    }

    private void checkMethod() throws IOException {
        String obstacle = obstacleToFollowing();
        if (!options.copiesKeys() && obstacle == null) {
            checkLink();
            new AddressCheck(from, to, options).run(results);
            checkForSentinels();
            checkToMayBeOverwritten();
            return;
        }
        if (!options.copiesKeys()) {
            String advice = obstacle + ", so the servers cannot change places. Stop the writers, and add --copy.";
            if (options.onlyChecks()) {
                results.warn(advice);
            } else {
                results.problem(advice);
            }
        }
        if (!to.isSharded() && !to.replication().isPrimary()) {
            results.problem(to + " takes no writes. Name a primary, or the leader of a group, as TO.");
        } else if (holdsData(to, false)) {
            checkToIsPartOfFrom();
        }
    }

    private @Nullable String obstacleToFollowing() throws IOException {
        if (from.isSharded()) {
            return "FROM is a cluster";
        }
        if (to.isGroupMember() || from.isGroupMember()) {
            return "A consensus group neither follows another server nor has replicas";
        }
        for (String command : List.of("PSYNC", "REPLCONF", "FAILOVER")) {
            if (!from.offers(command)) {
                return "FROM does not offer " + command;
            }
        }
        return null;
    }

    private void checkLink() throws IOException {
        for (String command : NEEDED_RIGHTS) {
            if (from.ask(("ACL DRYRUN " + from.user() + " " + command).split(" ")) instanceof Reply.Bulk) {
                results.problem("The user " + from.user() + " may not run " + command.replaceFirst(" [^A-Z].*", "")
                        + " on FROM. Name a user with all rights in FROM's URL.");
            }
        }
        if (from.isTls() && trustsNoAuthority(to)) {
            results.problem("TO cannot reach FROM over TLS. Start it with tls-ca-cert-file and a certificate.");
        }
        if (to.isTls() && trustsNoAuthority(from)) {
            results.problem("FROM cannot reach TO over TLS. Give it tls-ca-cert-file and a certificate.");
        }
    }

    /** A warning would come too late, since the move goes on at once. */
    private void checkForSentinels() throws IOException {
        if (!from.askForList("PUBSUB", "CHANNELS", "__sentinel__:hello").isEmpty()) {
            results.problem(
                    "Sentinels watch FROM. They take a primary that turns replica for a failed one, and may then"
                            + " promote a replica that lacks writes. Send each of them SENTINEL REMOVE first.");
        }
    }

    /** A sync replaces all that TO holds. An earlier run, or the operator, may have made it FROM's replica already. */
    private void checkToMayBeOverwritten() throws IOException {
        ReplicationStatus ofTo = to.replication();
        ReplicationStatus ofFrom = from.replication();
        if (ofTo.isContainedIn(ofFrom) || ofTo.isReplicaOf(ReplicaSetup.addressOf(from, options))) {
            return;
        }
        if (!ofTo.isPrimary() && ofTo.isLinked()) {
            results.problem(to + " " + ofTo.describe() + ". The move would take it away from that primary.");
        } else if (holdsData(to, true)) {
            results.problem(to + " holds data, which the move would erase. Use an empty server.");
        }
    }

    /** A copy that was cut short has left keys on TO that FROM has too. Any other data is somebody else's. */
    private void checkToIsPartOfFrom() throws IOException {
        Differences differences = CopyVerification.compare(from, to, options, monitor);
        if (differences.count() > differences.count(Mismatch.ONLY_IN_A)) {
            results.problem(to + " holds data that FROM does not. Use an empty server.");
        }
    }

    private long databasesOfTo() throws IOException {
        return to.isSharded()
                ? 1
                : Long.parseLong(
                        to.call("CONFIG", "GET", "databases").items().get(1).text());
    }

    private static boolean holdsData(MigrationServer server, boolean countsFunctions) throws IOException {
        for (MigrationServer shard : server.primaries()) {
            try (shard) {
                Info info = shard.info();
                if (info.keys() > 0
                        || info.says("loading", "1")
                        || (countsFunctions
                                && !shard.call("FUNCTION", "LIST").items().isEmpty())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean trustsNoAuthority(MigrationServer server) throws IOException {
        Map<String, String> settings = server.settings();
        return !settings.isEmpty()
                && settings.getOrDefault("tls-ca-cert-file", "").isEmpty()
                && settings.getOrDefault("tls-ca-cert-dir", "").isEmpty();
    }
}

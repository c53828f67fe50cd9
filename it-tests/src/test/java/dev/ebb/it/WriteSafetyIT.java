package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a client can demand of its writes: replicas in touch, and fsyncs. */
class WriteSafetyIT {
    private static final String NO_REPLICAS = "NOREPLICAS Not enough good replicas to write.";

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void withTooFewReplicasEveryKindOfWriteIsRefusedAndReadsGoOn() {
        Server primary = processes.server("embedded").start("--min-replicas-to-write", "1");
        Caller db = new Caller(primary);
        assertThat(db.call("SET", "k", "v")).isEqualTo(NO_REPLICAS);
        assertThat(db.call("EVAL", "return redis.call('set', 'k', 'v')", "0")).startsWith(NO_REPLICAS);
        assertThat(db.call("EVAL", "#!lua\nreturn 1", "0")).isEqualTo(NO_REPLICAS);
        assertThat(db.call("EVAL", "return redis.call('exists', 'k')", "0")).isEqualTo("0");
        assertThat(db.call("PUBLISH", "news", "1")).isEqualTo("0");

        Server replica =
                processes.server("restartable").start("--min-replicas-to-write", "1", "--replica-read-only", "no");
        replica.client().replicaof("127.0.0.1", primary.port());
        replica.awaitSyncWith(primary);
        assertThat(db.call("SET", "k", "v")).isEqualTo("OK");
        assertThat(replica.client().set("own", "v")).isEqualTo("OK");

        db.call("MULTI");
        db.call("DEL", "k");
        replica.kill();
        Patience.await("the link to end").until(() -> primary.info().says("min_slaves_good_slaves", "0"));
        assertThat(db.call("EXEC")).isEqualTo("EXECABORT Transaction discarded because of: " + NO_REPLICAS);
        assertThat(db.call("GET", "k")).isEqualTo("v");
    }

    @Test
    void aScriptOrTransactionCountsNoReplicaThatLacksItsClientsWrites() {
        Server primary = processes.server("embedded").start();
        Server replica = processes.server("embedded").start(Processes.replicaOf(primary));
        replica.awaitSyncWith(primary);
        Caller db = new Caller(primary);
        String wait = "return redis.call('WAIT', 1, 0)";
        db.call("SET", "k", "1");
        db.call("WAIT", "1", "0");
        assertThat(db.call("EVAL", wait, "0")).isEqualTo("1");

        assertThat(db.call("EVAL", "redis.call('SET', 'k', 2) " + wait, "0")).isEqualTo("0");
        db.call("WAIT", "1", "0");
        assertThat(transaction(db, "WAIT 1 0", "SET k 3", "WAIT 1 0")).isEqualTo("[1, OK, 0]");

        db.call("WAIT", "1", "0");
        new Caller(replica).call("CLIENT", "PAUSE", "600000", "WRITE");
        db.call("SET", "k", "4");
        assertThat(db.call("EVAL", wait, "0")).isEqualTo("0");
        assertThat(transaction(db, "WAIT 1 0")).isEqualTo("[0]");
    }

    @Test
    void aScriptOrTransactionCountsNoAofThatLacksItsClientsWrites() {
        Server server = processes.server("embedded").start("--appendonly", "yes", "--appendfsync", "always");
        Caller db = new Caller(server);
        assertThat(transaction(db, "WAITAOF 1 0 0", "SET k 1", "WAITAOF 1 0 0")).isEqualTo("[[1, 0], OK, [0, 0]]");

        db.call("CONFIG", "SET", "appendfsync", "no");
        db.call("SET", "k", "2");
        assertThat(db.call("EVAL", "return redis.call('WAITAOF', 1, 0, 0)", "0"))
                .isEqualTo("[0, 0]");
    }

    @Test
    void waitaofWaitsForTheLocalFsync() {
        Server server = processes.server("embedded").start("--appendfsync", "no");
        Caller db = new Caller(server);
        db.call("SET", "k", "before the AOF");
        assertThat(db.call("WAITAOF", "0", "0", "0")).isEqualTo("[0, 0]");
        db.call("CONFIG", "SET", "appendonly", "yes");
        assertThat(db.call("WAITAOF", "1", "0", "0")).isEqualTo("[1, 0]");
        assertThat(server.dir().resolve("appendonlydir/appendonly.aof.manifest"))
                .exists();

        db.call("SET", "k", "v");
        assertThat(db.call("WAITAOF", "1", "0", "50")).isEqualTo("[0, 0]");
        assertThat(new Caller(server).call("WAITAOF", "1", "0", "0")).isEqualTo("[1, 0]");
        db.send("WAITAOF", "1", "0", "0");
        server.client().configSet("appendfsync", "everysec");
        assertThat(db.reply()).isEqualTo("[1, 0]");

        db.send("WAITAOF", "1", "1", "0");
        Patience.await("the client to wait").until(() -> server.info().says("blocked_clients", "1"));
        server.client().configSet("appendonly", "no");
        assertThat(db.reply()).endsWith("appendonly is disabled.");
    }

    @ParameterizedTest
    @CsvSource({"embedded, embedded", "embedded, redis", "redis, embedded"})
    void waitaofCountsAReplicaOnceItHasSynced(String primaryKind, String replicaKind) {
        Server primary = processes.server(primaryKind).start();
        Server replica = processes
                .server(replicaKind)
                .start(Processes.replicaOf(primary))
                .awaitSyncWith(primary);
        Caller db = new Caller(primary);
        db.call("INCR", "count");
        assertThat(db.call("WAIT", "1", "0")).isEqualTo("1");
        assertThat(db.call("WAITAOF", "0", "1", "50")).isEqualTo("[0, 0]");
        replica.client().configSet("appendonly", "yes");
        assertThat(db.call("WAITAOF", "0", "1", "0")).isEqualTo("[0, 1]");

        replica.client().configSet("appendfsync", "no");
        db.call("INCR", "count");
        assertThat(db.call("WAIT", "1", "0")).isEqualTo("1");
        assertThat(db.call("WAITAOF", "0", "1", "50")).isEqualTo("[0, 0]");
        replica.client().configSet("appendfsync", "always");
        db.call("INCR", "count");
        assertThat(db.call("WAITAOF", "0", "1", "0")).isEqualTo("[0, 1]");
        assertThat(new Caller(replica).call("WAITAOF", "0", "0", "0"))
                .startsWith("ERR WAITAOF cannot be used with replica instances.");
    }

    private static String transaction(Caller db, String... commands) {
        db.call("MULTI");
        for (String command : commands) {
            db.call(command.split(" "));
        }
        return db.call("EXEC");
    }
}

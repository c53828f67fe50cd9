package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.args.ClientPauseMode;

class FailoverIT {
    private static final String HOST = "127.0.0.1";

    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @CsvSource({"embedded, embedded", "embedded, redis", "redis, embedded"})
    void aFailoverUnderWritesLosesNoneAndNeedsNoSnapshot(String from, String to) throws Exception {
        Server primary = processes.server(from).start();
        Server heir = replicaOf(primary, to);
        Server sibling = replicaOf(primary, "embedded");
        Caller blocked = new Caller(primary).send("BLPOP", "jobs", "0");
        Caller writer = new Caller(primary);
        CompletableFuture<Long> acknowledged = CompletableFuture.supplyAsync(() -> incrementUntilReadOnly(writer));
        Patience.await("writes")
                .until(() -> heir.client().exists("count") && primary.info().says("blocked_clients", "1"));

        assertThat(new Caller(primary).call("FAILOVER", "TO", HOST, port(heir))).isEqualTo("OK");
        String count =
                acknowledged.get(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS).toString();
        awaitState(primary, "no-failover");

        assertThat(blocked.reply()).startsWith("UNBLOCKED");
        assertThat(heir.client().setGet("count", "new")).isEqualTo(count);
        assertThat(primary.awaitSyncWith(heir).client().get("count")).isEqualTo("new");
        assertThat(sibling.awaitSyncWith(heir).client().get("count")).isEqualTo("new");
        assertThat(heir.info().number("sync_full")).isZero();
        assertThat(primary.info().number("sync_full")).isEqualTo(2);
    }

    @Test
    void withNoTargetTheReplicaThatCatchesUpTakesOver() {
        Server primary = processes.server("embedded").start();
        replicaOf(primary, "ebb").pause();
        Server heir = replicaOf(primary, "embedded");
        primary.client().set("k", "v");

        assertThat(new Caller(primary).call("FAILOVER")).isEqualTo("OK");
        awaitState(primary, "no-failover");

        assertThat(primary.info().number("master_port")).isEqualTo(heir.port());
        assertThat(heir.client().append("k", "2")).isEqualTo(2);
    }

    @Test
    void heldWritesRunOnTheOldPrimaryAfterATimeOutAnAbortOrARefusal() {
        Server primary = processes.server("embedded").start();
        Server replica = replicaOf(primary, "ebb");
        Caller admin = new Caller(primary);
        Caller writer = new Caller(primary);
        replica.pause();
        writer.call("INCR", "count");

        assertThat(admin.call("FAILOVER", "TIMEOUT", "50")).isEqualTo("OK");
        assertThat(writer.call("INCR", "count")).isEqualTo("2");

        admin.call("FAILOVER");
        writer.send("INCR", "count");
        awaitState(primary, "waiting-for-sync");
        assertThat(admin.call("GET", "count")).isEqualTo("2");
        assertThat(admin.call("FAILOVER")).isEqualTo("ERR FAILOVER already in progress.");
        assertThat(admin.call("REPLICAOF", "NO", "ONE")).isEqualTo("ERR REPLICAOF not allowed while failing over.");
        assertThat(admin.call("PSYNC", "?", "-1")).isEqualTo("NOMASTERLINK Can't SYNC while failing over");
        admin.call("FAILOVER", "ABORT");
        assertThat(writer.reply()).isEqualTo("3");

        replica.resume();
        replica.client().aclSetUser("default", "-psync");
        admin.call("FAILOVER");
        assertThat(writer.call("INCR", "count")).isEqualTo("4");
        assertThat(replica.awaitSyncWith(primary).client().get("count")).isEqualTo("4");

        replica.pause();
        writer.call("INCR", "count");
        admin.call("FAILOVER", "TO", HOST, port(replica), "TIMEOUT", "1", "FORCE");
        awaitState(primary, "failover-in-progress");
        writer.send("INCR", "count");
        assertThat(admin.call("GET", "count")).isEqualTo("5");
        admin.call("FAILOVER", "ABORT");
        assertThat(writer.reply()).isEqualTo("6");
        replica.resume();
        replica.awaitSyncWith(primary);
        assertThat(primary.info().number("sync_full")).isOne();
    }

    @Test
    void aForcedFailoverGivesUpTheWritesThatTheTargetLacks() {
        Server primary = processes.server("embedded").start();
        Server heir = replicaOf(primary, "embedded");
        heir.client().clientPause(Patience.LIMIT.toMillis(), ClientPauseMode.WRITE);
        primary.client().set("lost", "1");

        new Caller(primary).call("FAILOVER", "TO", HOST, port(heir), "FORCE", "TIMEOUT", "50");
        awaitState(primary, "no-failover");
        heir.client().clientUnpause();
        heir.client().set("kept", "1");

        assertThat(primary.awaitSyncWith(heir).client().keys("*")).containsExactly("kept");
    }

    @Test
    void aPrimaryThatMissedTheAnswerMayAskAgain() {
        Server primary = processes.server("embedded").start("--repl-ping-replica-period", "3600");
        Server heir = replicaOf(primary, "embedded");
        Info info = primary.info();
        String[] request = {
            "PSYNC", info.text("master_replid"), Long.toString(info.number("master_repl_offset") + 1), "FAILOVER"
        };

        assertThat(new Caller(heir).call(request)).isEqualTo("CONTINUE");
        assertThat(new Caller(heir).call(request)).isEqualTo("CONTINUE");
        assertThat(heir.info().text("role")).isEqualTo("master");
    }

    @ParameterizedTest
    @ValueSource(strings = {"embedded", "redis"})
    void badRequestsAreRefusedInRedissWords(String kind) {
        Server primary = processes.server(kind).start();
        assertRefused(primary, "FAILOVER", "FAILOVER requires connected replicas.");
        Server replica = replicaOf(primary, kind);

        assertRefused(primary, "FAILOVER ABORT", "No failover in progress.");
        assertRefused(primary, "FAILOVER ABORT FORCE", "syntax error");
        assertRefused(primary, "FAILOVER TO host", "syntax error");
        assertRefused(primary, "FAILOVER TIMEOUT 1 TIMEOUT 1", "syntax error");
        assertRefused(primary, "FAILOVER TIMEOUT 0", "FAILOVER timeout must be greater than 0");
        assertRefused(primary, "FAILOVER TO 127.0.0.1 x", "value is not an integer or out of range");
        assertRefused(primary, "FAILOVER TO 127.0.0.1 99999", "FAILOVER target HOST and PORT is not a replica.");
        assertRefused(
                primary,
                "FAILOVER FORCE TIMEOUT 1",
                "FAILOVER with force option requires both a timeout and target HOST and IP.");
        assertRefused(replica, "FAILOVER", "FAILOVER is not valid when server is a replica.");
        assertRefused(primary, "PSYNC other 1 FAILOVER", "PSYNC FAILOVER can't be sent to a master.");
        assertRefused(replica, "PSYNC other 1 FAILOVER", "PSYNC FAILOVER replid must match my replid.");
        assertRefused(
                primary, "WAITAOF 1 0 0", "WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
        assertRefused(primary, "WAITAOF 2 0 0", "value is out of range, value must between 0 and 1");
        assertRefused(primary, "WAITAOF x 0 0", "value is not an integer or out of range");
        assertRefused(primary, "WAITAOF 0 -1 0", "value is out of range, must be positive");
        assertRefused(primary, "WAITAOF 0 0 -1", "timeout is negative");
    }

    private static void assertRefused(Server server, String request, String error) {
        assertThat(new Caller(server).call(request.split(" "))).as(request).isEqualTo("ERR " + error);
    }

    private static long incrementUntilReadOnly(Caller writer) {
        long count = 0;
        for (String reply = writer.call("INCR", "count");
                !reply.startsWith("READONLY");
                reply = writer.call("INCR", "count")) {
            count = Long.parseLong(reply);
        }
        return count;
    }

    private static void awaitState(Server server, String state) {
        Patience.await(state).until(() -> server.info().says("master_failover_state", state));
    }

    private Server replicaOf(Server primary, String kind) {
        Server replica =
                processes.server(kind).start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        Caller caller = new Caller(primary);
        Patience.await("the primary to list it as online")
                .until(() -> caller.call("ROLE").contains(", " + port(replica) + ","));
        return replica;
    }

    private static String port(Server server) {
        return Integer.toString(server.port());
    }
}

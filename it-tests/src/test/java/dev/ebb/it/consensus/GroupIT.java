package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import dev.ebb.lab.cluster.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

class GroupIT {
    private static final String[] DEBUG = {"--enable-debug-command", "yes"};

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aGroupStartsFromAnRdbFileAndKeepsEverythingThroughAHandOver() {
        Trio trio = new Trio(processes, DEBUG);
        Server founder = trio.nodes().get(0).start();
        founder.client().set("old", "1");
        founder.terminate();
        trio.start();
        Server leader = trio.leader();
        Jedis db = leader.client();

        db.set("large", "x".repeat(9_000_000));
        db.select(2);
        db.eval(
                "redis.call('SADD', 'set', 1, 2, 3) redis.call('SPOP', 'set') return redis.call('SET', 'brief', 1, 'PX', 1)");
        assertThat(db.waitReplicas(2, 0)).isEqualTo(2);
        await("the leader to expire the key").until(() -> db.dbSize() == 1);
        String digest = digestOf(leader);
        Server heir = trio.followers().get(0);
        assertThat(new Caller(heir).call("SET", "k", "v")).startsWith("READONLY");
        for (String refused : List.of("REPLICAOF NO ONE", "CONFIG SET appendonly yes", "DEBUG RELOAD", "PSYNC ? -1")) {
            assertThat(new Caller(leader).call(refused.split(" "))).contains("cannot be used with consensus-peers: ");
        }

        assertThat(new Caller(leader).call("FAILOVER", "TO", "127.0.0.1", Integer.toString(heir.port())))
                .isEqualTo("OK");
        await("the heir to lead").until(() -> trio.leader() == heir);
        trio.awaitWhole();

        assertThat(heir.client().get("old")).isEqualTo("1");
        assertThat(trio.nodes()).extracting(GroupIT::digestOf).containsOnly(digest);
    }

    @Test
    @Tag("soak")
    void migrateSendsOnlyWhatHasCommitted() {
        Trio trio = new Trio(processes).start();
        Server target = processes.embedded().start();
        String port = Integer.toString(target.port());
        Server leader = trio.leader();
        Caller db = new Caller(leader);
        db.call("SET", "committed", "1");
        assertThat(db.call("MIGRATE", "127.0.0.1", port, "committed", "0", "30000"))
                .isEqualTo("OK");

        trio.followers().forEach(trio::kill);
        // Without a majority the leader steps down, and closes the connection whose replies it was holding.
        catchThrowable(() -> db.send("SET", "uncommitted", "1")
                .send("MIGRATE", "127.0.0.1", port, "uncommitted", "0", "200")
                .reply());

        assertThat(target.client().keys("*")).containsOnly("committed");
    }

    @Test
    void withoutAMajorityNoReplyLeavesAndWhatDidNotCommitIsUndone() {
        Trio trio = new Trio(processes).start();
        Server leader = trio.leader();
        List<Server> followers = trio.followers();
        Jedis writer = leader.connect();
        Jedis reader = leader.connect();
        writer.set("lock", "first");
        reader.get("lock");

        followers.forEach(trio::kill);
        CompletableFuture<String> read = CompletableFuture.supplyAsync(() -> reader.get("lock"));
        assertThatThrownBy(() -> writer.set("lock", "second")).isInstanceOf(JedisException.class);
        assertThat(read).failsWithin(Patience.LIMIT);
        assertThat(new Caller(leader).call("GET", "lock")).startsWith("LOADING");

        trio.kill(leader);
        followers.forEach(trio::launch);
        trio.leader().client().set("other", "1");
        trio.launch(leader);
        trio.awaitWhole();
        assertThat(trio.nodes()).extracting(node -> node.client().get("lock")).containsOnly("first");
    }

    @Tag("soak")
    @Test
    void aWipedNodeHelpsElectNobodyAndJoinsOnceThereIsALeader() throws IOException {
        Trio trio = new Trio(processes).start();
        Server leader = trio.leader();
        Server stale = trio.followers().get(0);
        Server wiped = trio.followers().get(1);
        trio.kill(stale);
        leader.client().set("token", "7");
        trio.kill(leader);
        Folders.delete(trio.kill(wiped).dir().resolve("consensus"));

        trio.launch(stale);
        trio.launch(wiped);
        await("the wiped node to find no leader").until(() -> wiped.log().contains("its members have no leader"));
        await("the stale node to listen")
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(() -> stale.info().number("consensus_members") == 3);
        assertThat(stale.info().text("consensus_leader")).isEmpty();
        assertThat(wiped.info().number("consensus_members")).isZero();

        trio.launch(leader);
        trio.awaitWhole();
        assertThat(trio.nodes()).extracting(node -> node.client().get("token")).containsOnly("7");
    }

    @Tag("soak")
    @Test
    void aGroupOfFiveGoesOnWithoutTwoAndStopsWithoutThree() {
        Trio five = new Trio(processes, 5).start();
        five.leader().client().rpush("order", "all");
        Server first = five.kill(five.leader());
        five.leader().client().rpush("order", "four");
        Server second = five.kill(five.leader());
        Jedis db = five.leader().connect();
        db.rpush("order", "three");

        Server third = five.kill(five.followers().get(0));
        assertThatThrownBy(() -> db.llen("order")).isInstanceOf(JedisException.class);

        Stream.of(first, second, third).forEach(five::launch);
        five.awaitWhole();
        assertThat(five.nodes())
                .extracting(node -> node.connect().lrange("order", 0, -1))
                .containsOnly(List.of("all", "four", "three"));
    }

    @Test
    void theLogIsCompactedAndNodesThatLagOrAreNewCatchUpFromTheSnapshot() {
        Trio trio = new Trio(processes, "--consensus-compact-size", "1mb", DEBUG[0], DEBUG[1]).start();
        Server leader = trio.leader();
        Server lagging = trio.kill(trio.followers().get(0));
        for (int i = 0; i < 40; i++) {
            leader.client().set("key" + i % 5, Integer.toString(i).repeat(400_000));
            leader.client().rpush("order", Integer.toString(i));
        }
        await("the first of the log to go").until(() -> fileNames(leader).noneMatch(name -> name.startsWith("log_0-")));

        trio.launch(lagging);
        trio.awaitWhole();
        Server added = trio.launch(trio.add());
        trio.awaitWhole();
        assertThat(trio.nodes()).extracting(GroupIT::digestOf).containsOnly(digestOf(trio.leader()));
        assertThat(added.client().llen("order")).isEqualTo(40);

        Server removed = trio.followers().get(0);
        Caller admin = new Caller(trio.leader());
        assertThat(admin.call("CONSENSUS", "REMOVE", "127.0.0.1", Integer.toString(removed.port())))
                .isEqualTo("OK");
        assertThat(admin.call("CONSENSUS", "MEMBERS"))
                .contains(added.address().toString())
                .doesNotContain(removed.address() + ":");
        assertThat(removed.awaitExit()).isOne();
        assertThat(removed.log()).contains("removed from the group");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    --appendonly yes               | appendonly cannot be used with consensus-peers: the Raft log
    --replicaof 127.0.0.1 1        | replicaof cannot be used with consensus-peers: the group elects
    --consensus-peers a:1:2,b:1:2  | from 3 to 7 peers
    --consensus-peers a:1,b:1,c:1  | a peer is host:port:raftport
    --consensus-peers 127.0.0.1:1:2,127.0.0.1:3:4,127.0.0.1:5:6 | must name this server once
    """)
    void aSettingThatMakesNoSenseStopsTheStart(String setting, String reason) {
        String arguments = "--consensus-peers " + new Trio(processes).peers() + " " + setting;

        assertThatThrownBy(() -> processes.embedded().start(arguments.split(" ")))
                .hasMessageContaining(reason);
    }

    @Test
    void aGroupsFolderIsNotTakenForAnEmptyOne() throws IOException {
        Server node = processes.embedded();
        Files.createDirectory(node.dir().resolve("consensus"));

        assertThatThrownBy(node::start).hasMessageContaining("consensus-peers is not set");
    }

    private static String digestOf(Server node) {
        return new Caller(node).call("DEBUG", "DIGEST");
    }

    private static Stream<String> fileNames(Server node) throws IOException {
        try (Stream<Path> files = Files.walk(node.dir())) {
            return files.map(file -> file.getFileName().toString()).toList().stream();
        } catch (UncheckedIOException e) {
            // One went during the walk.
            return fileNames(node);
        }
    }
}

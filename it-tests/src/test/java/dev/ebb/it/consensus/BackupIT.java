package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/** The manual's steps for backing a group up, and for leaving the mode. */
class BackupIT {
    private static final String RDB = "dump.rdb";

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void anyMemberGivesABackupAndTheLeadersFileLetsItLeaveTheMode() throws IOException {
        Trio trio = new Trio(processes, "--aclfile", "users.acl", "--rdbcompression", "no");
        for (Server node : trio.nodes()) {
            Files.createFile(node.dir().resolve("users.acl"));
        }
        trio.start();
        Server leader = trio.leader();
        Server follower = trio.followers().get(0);
        String large = "x".repeat(3_000_000);
        leader.client().mset("large", large, "small", "1");
        trio.awaitWhole();

        for (Server member : List.of(leader, follower)) {
            Server reader = processes.embedded();
            assertThat(fetch(member, reader.dir().resolve(RDB)).status()).isZero();
            assertThat(reader.start().client().mget("large", "small")).containsExactly(large, "1");
            assertThat(new Caller(member).call("SYNC")).contains("a replica would get writes that have yet to commit");
        }

        String backup = processes.newFolder().toString();
        assertThat(EmbeddedTool.run("backup", "redis://" + follower.address(), "--to", backup)
                        .out())
                .contains("2 keys");
        assertThat(EmbeddedTool.run("restore", backup, "--keys", "*", "--into", "redis://" + follower.address())
                        .err())
                .contains("Name its primary, " + leader.address());

        follower.client().bgsave();
        await("the save to end").until(() -> follower.info().says("rdb_bgsave_in_progress", "0"));
        assertThat(follower.info().text("rdb_last_bgsave_status")).isEqualTo("ok");
        assertThat(copyOfFileIn(follower).keys("*")).containsOnly("large", "small");

        leader.client().set("last", "1");
        follower.client().aclSetUser("shop", "on", "nopass", "+get");
        assertThat(leader.client().save()).isEqualTo("OK");
        assertThat(leader.client().aclSave()).isEqualTo("OK");
        trio.nodes().forEach(trio::stop);
        Files.move(leader.dir().resolve("consensus"), leader.dir().resolveSibling("old-consensus"));
        assertThat(leader.start().client().keys("*")).containsOnly("large", "small", "last");
        assertThat(leader.client().aclUsers()).containsOnly("default", "shop");
        assertThat(leader.client().set("alone", "1")).isEqualTo("OK");
    }

    @Test
    @Tag("soak")
    void aLeaderThatLeavesTheModeKeepsTheGroupsSettingsAndSavesAgain() throws IOException {
        Path file = processes.newFolder().resolve("ebb.conf");
        Trio trio = new Trio(processes, Files.createFile(file).toString()).start();
        Server leader = trio.leader();
        new Caller(leader).call("CONSENSUS", "CONFIG", "SET", "maxmemory", "1gb");
        leader.client().aclSetUser("shop", "on", "nopass", "+get");
        leader.client().set("before", "1");

        leader.client().save();
        leader.client().configRewrite();
        trio.nodes().forEach(trio::stop);
        List<String> lines = new ArrayList<>(Files.readAllLines(file));
        assertThat(lines.removeIf(line -> line.startsWith("consensus-peers "))).isTrue();
        assertThat(lines.remove("save \"\"")).isTrue();
        Files.write(file, lines);
        Files.move(leader.dir().resolve("consensus"), leader.dir().resolveSibling("old-consensus"));
        leader.start().client().set("after", "1");

        assertThat(leader.restart().client().keys("*")).containsOnly("before", "after");
        assertThat(leader.client().aclUsers()).containsOnly("default", "shop");
        assertThat(leader.info().number("maxmemory")).isEqualTo(1L << 30);
    }

    @Test
    void aMemberThatHasNoDataYetSavesNone() throws IOException {
        Trio trio = new Trio(processes, "--save", "1 0");
        Server first = trio.nodes().get(0).start();
        first.client().set("k", "v");
        first.stop();
        byte[] seed = Files.readAllBytes(first.dir().resolve(RDB));

        Caller caller = callerOf(trio.launch(first));
        assertThat(List.of("SAVE", "BGSAVE", "SYNC"))
                .allMatch(name -> caller.call(name).startsWith("LOADING"));
        assertThat(caller.call("FLUSHALL")).startsWith("READONLY");
        await("a rule to fall due").until(() -> first.info().number("uptime_in_seconds") > 1);
        trio.stop(first);

        callerOf(trio.launch(first)).send("SHUTDOWN", "SAVE");
        assertThat(first.awaitExit()).isZero();
        assertThat(first.dir().resolve(RDB)).hasBinaryContent(seed);
    }

    @Test
    @Tag("soak")
    void aLeaderWithoutAMajorityPublishesNothingThatHasYetToCommit() throws IOException {
        // The leader outlasts its majority by an election time-out, in which the test has to ask.
        Trio trio = new Trio(processes, "--consensus-election-timeout", "5000").start();
        Server leader = trio.leader();
        Caller writer = new Caller(leader);
        writer.call("SET", "committed", "1");
        assertThat(writer.call("SAVE")).isEqualTo("OK");
        Caller tool = new Caller(leader);
        assertThat(tool.call("REPLCONF", "rdb-only", "1")).isEqualTo("OK");
        trio.followers().parallelStream().forEach(Server::kill);

        writer.send("SET", "uncommitted", "1").send("BGSAVE");
        await("the save to begin").ignoreExceptions().until(() -> leader.info().says("rdb_bgsave_in_progress", "1"));
        assertThatThrownBy(() -> tool.call("SYNC")).isInstanceOf(JedisConnectionException.class);

        await("the save to be dropped").until(() -> leader.log().contains("is left as it was"));
        assertThat(copyOfFileIn(leader).keys("*")).containsOnly("committed");
    }

    private Outcome fetch(Server member, Path file) {
        return processes.run(
                Programs.redisTool("redis-cli", "-p", Integer.toString(member.port()), "--rdb", file.toString()));
    }

    /** A single server that has loaded a copy of the member's RDB file. */
    private Jedis copyOfFileIn(Server member) throws IOException {
        Server reader = processes.embedded();
        Files.copy(member.dir().resolve(RDB), reader.dir().resolve(RDB));
        return reader.start().client();
    }

    private static Caller callerOf(Server starting) {
        await("the node to listen")
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(() -> starting.info().says("role", "slave"));
        return new Caller(starting);
    }
}

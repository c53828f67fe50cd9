package dev.ebb.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EveryType;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Ebb follows a real Redis 8.8, whose stream has commands that an older copy down the chain would not know. */
class RelayedCommandsIT {
    private static final String REASON = "commands or options that are new in Redis 8";

    /** The digest is that of "hello". */
    private static final List<String> SENT_AS_THEY_CAME = List.of(
            "SET a new IFDEQ 9555e8555c62dcfd",
            "SET a newer IFDNE 9555e8555c62dcfd KEEPTTL",
            "BITOP DIFF diff a b",
            "BITOP DIFF1 diff1 a b",
            "BITOP ANDOR andor a b",
            "BITOP ONE one a b",
            "ZUNIONSTORE union 1 ranks AGGREGATE COUNT",
            "ZINTERSTORE both 1 ranks AGGREGATE COUNT",
            "XADD jobs KEEPREF 7-1 task mail",
            "XDELEX jobs IDS 1 1-1",
            "XACKDEL jobs workers IDS 1 2-1",
            "XTRIM jobs MAXLEN 4 DELREF",
            "XADD jobs ACKED MAXLEN 4 8-1 task mail");

    private static final List<String> SENT_AS_OLDER_ONES = List.of(
            "INCREX count BYINT 7 UBOUND 5 SATURATE EX 10000",
            "INCREX sum BYFLOAT 0.1",
            "DELEX c IFDEQ 9555e8555c62dcfd",
            "XREADGROUP GROUP workers bob COUNT 1 CLAIM 0 STREAMS jobs >");

    @RegisterExtension
    final Processes processes = new Processes();

    private final Server top = processes.redis();
    private final Server middle = processes.restartable();

    @BeforeEach
    void startTheChain() {
        assumeTrue(top.start().info().text("redis_version").startsWith("8.8."));
        middle.start(Processes.replicaOf(top)).awaitSyncWith(top);
    }

    @Test
    void redisIsCutOffAndGetsBackInOnlyByAFullSync() throws IOException {
        assertCutOffAndBack(processes.redis());
    }

    @Tag("soak")
    @Test
    void soIsTheLastRelease() throws IOException {
        assertCutOffAndBack(release());
    }

    @Test
    void aCommandMarksTheBacklogOnlyIfRedisSendsItAsItCame() {
        fill();
        SENT_AS_OLDER_ONES.forEach(this::write);
        assertThat(middle.awaitSyncWith(top).info().text("repl_backlog_extensions"))
                .isEmpty();

        for (String command : SENT_AS_THEY_CAME) {
            Info before = middle.info();
            write(command);
            middle.awaitSyncWith(top);

            String offset = Long.toString(before.number("master_repl_offset") + 1);
            assertThat(new Caller(middle).call("PSYNC", before.text("master_replid"), offset))
                    .as(command)
                    .startsWith("NOMASTERLINK Can't SYNC: the backlog holds " + REASON);
        }
    }

    @Test
    void theAofOfTheReplicaHasOnlyOlderCommands() throws IOException {
        assertLoadsAof(processes.redis());
    }

    @Tag("soak")
    @Test
    void soTheLastReleaseLoadsIt() throws IOException {
        assertLoadsAof(release());
    }

    private void assertCutOffAndBack(Server older) throws IOException {
        Server newer = processes.embedded().start(Processes.replicaOf(middle)).awaitSyncWith(top);
        older.start(Processes.replicaOf(middle)).awaitSyncWith(top);
        fill();
        older.awaitSyncWith(top);

        top.client().eval("redis.call('SET', 'first', 1) redis.call('XDELEX', 'jobs', 'IDS', 1, '1-1')");

        Patience.await("the refusal").until(() -> older.log().contains("the backlog holds " + REASON));
        assertThat(middle.log()).contains("the stream now has " + REASON);
        assertThat(older.client().exists("first")).isFalse();
        assertThat(EveryType.contents(newer.awaitSyncWith(top))).isEqualTo(EveryType.contents(top));

        older.client().replicaofNoOne();
        older.client().replicaof(Loopback.HOST, middle.port());
        assertThat(EveryType.contents(older.awaitSyncWith(top))).isEqualTo(EveryType.contents(top));
        assertThat(middle.info().number("sync_full")).isEqualTo(3);
        assertThat(middle.info().number("sync_partial_ok")).isZero();
    }

    private void assertLoadsAof(Server older) throws IOException {
        middle.client().configSet("appendonly", "yes");
        Patience.await("the rewrite")
                .until(() -> middle.info().says("aof_rewrite_in_progress", "0")
                        && middle.info().says("aof_rewrite_scheduled", "0"));
        fill();
        SENT_AS_OLDER_ONES.forEach(this::write);
        SENT_AS_THEY_CAME.forEach(this::write);
        Map<String, Object> expected = EveryType.contents(top);
        middle.awaitSyncWith(top).stop();

        try (Stream<Path> files = Files.list(middle.dir().resolve("appendonlydir"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".incr.aof")))
                    .singleElement(InstanceOfAssertFactories.PATH)
                    .content(ISO_8859_1)
                    .contains("XTRIM")
                    .doesNotContainPattern("\\n(IFD..|DIFF1?|ANDOR|ONE|COUNT|XDELEX|XACKDEL|KEEPREF|DELREF|ACKED)\\r");
        }
        Files.move(middle.dir().resolve("appendonlydir"), older.dir().resolve("appendonlydir"));
        assertThat(EveryType.contents(older.start("--appendonly", "yes"))).isEqualTo(expected);
    }

    private void fill() {
        write("MSET a hello b hello c hello");
        write("ZADD ranks 5 bob");
        for (int i = 1; i <= 6; i++) {
            write("XADD jobs " + i + "-1 task mail");
        }
        write("XGROUP CREATE jobs workers 0");
        write("XREADGROUP GROUP workers ann STREAMS jobs >");
        write("XACK jobs workers 4-1");
    }

    private void write(String command) {
        assertThat(new Caller(top).call(command.split(" "))).as(command).doesNotContain("ERR");
    }

    private Server release() {
        return processes.ebb().withProgram(Programs.release("server"));
    }
}

package dev.ebb.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Streams that use what Redis 8.8 has added, on their way between it and Ebb. */
class StreamMigrationIT {
    private static final String WRITES = """
            XADD # 1 n 1; XADD # 2 n 2; XADD # 3 n 3; XADD # 4 n 4; XADD # 5 n 5; XADD # 6 n 6; XADD # 7 n 7
            XGROUP CREATE # g 0; XGROUP CREATE # h 0
            XREADGROUP GROUP g ann STREAMS # >; XREADGROUP GROUP h bob COUNT 3 STREAMS # >
            XACKDEL # g ACKED IDS 1 1; XACKDEL # h ACKED IDS 1 1; XDELEX # DELREF IDS 1 2
            XNACK # g FAIL IDS 3 7 4 5; XNACK # g FATAL IDS 1 3; XNACK # h SILENT IDS 1 6 FORCE
            XREADGROUP GROUP g bob COUNT 1 CLAIM 900000 STREAMS # >
            XCFGSET # IDMP-DURATION 3000 IDMP-MAXSIZE 2
            XADD # IDMP p old * n 8; XADD # IDMP p a * n 9; XADD # IDMP p b * n 10; XADD # IDMP p b * n 11
            XADD # IDMPAUTO q * x 1 LONG LONG; XADD # IDMPAUTO q * x 1 LONG LONG
            """.replace("LONG", "long".repeat(300));

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aReplicaOfRedisHoldsTheSameAndGoesOnDroppingRepeatsOncePromoted() throws IOException {
        Server redis = start("redis");
        write(redis, "synced");
        Server ebb =
                processes.server("embedded").start(Processes.replicaOf(redis)).awaitSyncWith(redis);
        write(redis, "streamed");
        ebb.awaitSyncWith(redis);
        assertThat(ebb.info().number("unexpected_error_replies")).isZero();

        new Caller(ebb).call("REPLICAOF", "NO", "ONE");
        for (String key : List.of("synced", "streamed")) {
            assertThat(describe(ebb, key)).isEqualTo(describe(redis, key));
            assertThat(useOn(ebb, key)).isEqualTo(useOn(redis, key));
        }
    }

    @ParameterizedTest
    @CsvSource({"redis, embedded, no", "redis, embedded, yes", "restartable, redis, yes"})
    void eachLoadsTheOthersAofWithSuchStreamsInItsBaseAndAfterIt(String writer, String reader, String hasRdbBase)
            throws IOException {
        Server from = start(writer);
        write(from, "base");
        run(from, "CONFIG SET aof-use-rdb-preamble " + hasRdbBase + "; CONFIG SET appendonly yes");
        Patience.await("the AOF's base").until(() -> {
            Info info = from.info();
            return info.says("aof_rewrite_scheduled", "0") && info.says("aof_rewrite_in_progress", "0");
        });
        write(from, "logged");
        List<String> expected =
                List.of(describe(from, "logged"), retry(from, "base"), retry(from, "logged"), pending(from, "base"));
        from.stop();

        Server to = processes.server(reader);
        Files.move(from.dir().resolve("appendonlydir"), to.dir().resolve("appendonlydir"));
        assumeNewRedis(to.start("--appendonly", "yes"), reader);
        assertThat(List.of(describe(to, "logged"), retry(to, "base"), retry(to, "logged"), pending(to, "base")))
                .usingElementComparator(Comparator.comparing(text -> text.replaceAll("iids-duplicates, \\d+", "")))
                .isEqualTo(expected);
    }

    @Test
    void dumpsGoBothWays() throws IOException {
        Server redis = start("redis");
        Server ebb = start("embedded");
        write(redis, "s");
        ebb.client().restore("s", 0, redis.client().dump("s"));
        redis.client().restore("back", 0, ebb.client().dump("s"));

        assertThat(describe(redis, "back")).isEqualTo(describe(redis, "s"));
        assertThat(useOn(redis, "back")).isEqualTo(useOn(redis, "s"));
    }

    @Test
    void aStreamThatUsesNothingNewIsSavedInTheCommonForm() throws IOException {
        Server redis = start("redis");
        run(redis, "XADD s 1 n 1; XGROUP CREATE s g 0; XNACK s g FAIL IDS 1 1 FORCE; XCLAIM s g ann 0 1");
        Server ebb =
                processes.server("embedded").start(Processes.replicaOf(redis)).awaitSyncWith(redis);
        ebb.client().save();
        assertThat(ebb.dir().resolve("dump.rdb")).content(ISO_8859_1).startsWith("REDIS0011");
    }

    private Server start(String kind) throws IOException {
        return assumeNewRedis(processes.server(kind).start("--save", ""), kind);
    }

    private static Server assumeNewRedis(Server server, String kind) {
        assumeTrue(
                !kind.equals("redis") || server.info().text("redis_version").startsWith("8.8."),
                "skipped: it needs Redis 8.8");
        return server;
    }

    private static void write(Server server, String key) {
        assertThat(run(server, WRITES.replace("#", key))).doesNotContain("ERR");
    }

    /** All that the stream holds, but for the times and the layout, which are each server's own. */
    private static String describe(Server server, String key) {
        return run(server, "XINFO STREAM " + key + " FULL COUNT 0")
                .replaceAll("(radix-tree-\\w+|\\w+-time), -?\\d+", "");
    }

    private static String pending(Server server, String key) {
        return run(server, "XPENDING " + key + " g IDLE 900000 - + 9");
    }

    private static String retry(Server server, String key) {
        String pair = "long".repeat(300) + " " + "long".repeat(300);
        return run(server, ("XADD # IDMP p a * n 0; XADD # IDMPAUTO q * " + pair + " x 1; XLEN #").replace("#", key));
    }

    /** The replies to retries and to a claim, less the idle times. */
    private static String useOn(Server server, String key) {
        return retry(server, key)
                + run(server, "XREADGROUP GROUP g cy COUNT 3 CLAIM 900000 STREAMS " + key + " >")
                        .replaceAll(", \\d{13},|^\\W+" + key + ",", ",");
    }

    private static String run(Server server, String commands) {
        Caller caller = new Caller(server);
        return Stream.of(commands.split("; |\n"))
                .map(line -> caller.call(line.split(" ")))
                .toList()
                .toString();
    }
}

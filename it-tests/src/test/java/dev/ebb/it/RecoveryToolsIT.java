package dev.ebb.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Words;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.resp.RespWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.json.JSONObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.params.SetParams;

class RecoveryToolsIT {
    private static final String INCREMENT = "appendonlydir/appendonly.aof.1.incr.aof";
    private static final String[] AOF = {"--appendonly", "yes", "--save", ""};
    private static final long DEADLINE_MS = 4_000_000_000_000L;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void inspectSumsUpEachDataSetOfARunningServer() {
        Server server = processes.embedded(AOF).start("--rdbcompression", "lz4", "--databases", "100");
        Jedis client = server.client();
        client.set("big \"one\"\u001b[2J\n", "x".repeat(100_000));
        client.set("lease", "1", SetParams.setParams().pxAt(DEADLINE_MS));
        client.hset("session", "token", "1");
        client.hpexpireAt("session", DEADLINE_MS, "token");
        client.functionLoad("#!lua name=lib\nredis.register_function('f', function() return 1 end)");
        client.save();
        client.select(99);
        client.rpush("queue", "job");

        JSONObject report = inspect(server.dir(), 0);

        assertThat(report.getString("status")).isEqualTo("ok");
        assertThat(source(report, 0).toMap())
                .containsEntry("format", "aof")
                .containsEntry("keys", 4)
                .containsEntry("keys_by_type", Map.of("string", 2, "hash", 1, "list", 1))
                .containsEntry("keys_by_database", Map.of("0", 3, "99", 1))
                .containsEntry("keys_with_deadline", 1)
                .containsEntry("keys_past_deadline", 0)
                .containsEntry("latest_deadline_ms", DEADLINE_MS)
                .containsEntry("hashes_with_field_deadlines", 1)
                .containsEntry("function_libraries", 1);
        assertThat(source(report, 1).toMap()).containsEntry("format", "rdb").containsEntry("keys", 3);
        String escaped = "\"big \\\"one\\\"\\x1b[2J\\n\"";
        assertThat(report.query("/sources/1/biggest_keys/0/key")).isEqualTo(escaped);
        assertThat(ebb("inspect", server.dir()).out()).contains(escaped).doesNotContain("\u001b");
    }

    @Test
    void membersKeepTheirDeadlinesThroughEachKindOfFileAndInspectCountsThem() throws IOException {
        Server server = processes.restartable(AOF).start();
        Caller caller = new Caller(server);
        String deadline = Long.toString(DEADLINE_MS);
        caller.call("SADDEX", "in-base", "PXAT", deadline, "MEMBERS", "1", "a");
        caller.call("BGREWRITEAOF");
        Patience.await("the rewrite")
                .until(() -> server.info().number("aof_rewrites") > 0
                        && server.info().number("aof_rewrite_in_progress") == 0);
        caller.call("ZADDEX", "in-log", "PXAT", deadline, "MEMBERS", "1", "1", "a");
        caller.call("SAVE");

        JSONObject report = inspect(server.dir(), 0);
        for (int index = 0; index < 2; index++) {
            assertThat(source(report, index).toMap())
                    .containsEntry("sets_with_member_deadlines", 2)
                    .containsEntry("hashes_with_field_deadlines", 0);
        }
        for (String usesAof : List.of("yes", "no")) {
            server.kill();
            server.start("--appendonly", usesAof);
            Caller restarted = new Caller(server);
            assertThat(restarted.call("SPEXPIRETIME", "in-base", "MEMBERS", "1", "a"))
                    .contains(deadline);
            assertThat(restarted.call("ZPEXPIRETIME", "in-log", "MEMBERS", "1", "a"))
                    .contains(deadline);
        }
    }

    @Test
    void aDamagedSnapshotIsReportedAndCannotBeCut() throws IOException {
        Server server = processes.restartable(AOF).start();
        server.client().set("balance", "is 100");
        server.client().save();
        server.kill();
        Path base = server.dir().resolve("appendonlydir/appendonly.aof.1.base.rdb");
        replace(server.dir().resolve("dump.rdb"), "is 100", "is 900");
        replace(base, "ctime", "dtime");
        Path copy = processes.newFolder().resolve("copy");

        assertThat(source(inspect(server.dir().resolve("dump.rdb"), 1), 0).getString("problem"))
                .contains("checksum");
        assertThat(ebb("repair", server.dir(), "--to", copy))
                .satisfies(refusal -> assertRefused(refusal, base.toString(), "No cut mends that"));
        assertThat(copy).doesNotExist();
    }

    @Test
    void theCommandThatAServerNamesRepairsItsAofInACopy() throws IOException {
        Server server = processes.ebb(AOF).start();
        server.client().set("kept", "1");
        long wholeBytes = Files.size(server.dir().resolve(INCREMENT));
        server.client().set("balance", "is 100");
        server.client().set("later", "1");
        Path increment = server.kill().dir().resolve(INCREMENT);
        byte[] damaged = replace(increment, "is 100", "is 900");
        Path repaired = server.dir().resolve("repaired");

        assertThat(server.launch().awaitExit()).isOne();
        assertThat(server.log())
                .contains(increment + " is damaged at byte " + wholeBytes)
                .contains("ebb repair " + increment + " --to " + repaired + "\n");
        assertThat(source(inspect(increment, 1), 0).toMap())
                .containsEntry("status", "damaged")
                .containsEntry("keys", 1);
        assertThat(ebb("repair", increment, "--to", repaired).out())
                .contains(
                        "gives up " + (damaged.length - wholeBytes),
                        "It gives up 2 commands, in ",
                        "ebb server --dir " + repaired + " --appendonly yes\n");

        assertThat(increment).hasBinaryContent(damaged);
        assertRefused(ebb("repair", increment, "--to", repaired), "is not empty");
        assertThat(serve(repaired.resolve("appendonlydir")).keys("*")).containsExactly("kept");
    }

    @Test
    void repairDropsTheFilesAfterAFaultAndInspectTellsATornTailFromIt() throws IOException {
        Path folder = Files.createDirectory(processes.newFolder().resolve("appendonlydir"));
        Files.writeString(folder.resolve("appendonly.aof.manifest"), "file one seq 1 type i\nfile two seq 2 type i\n");
        Files.writeString(folder.resolve("one"), resp("SET a 1"));
        Files.writeString(folder.resolve("two"), resp("SET b 2") + "*3\r");
        assertThat(inspect(folder, 3).getString("status")).isEqualTo("torn");
        assertThat(folder.resolve("two")).content().endsWith("*3\r");

        Files.writeString(folder.resolve("one"), resp("SET a 1", "MULTI", "SET a 2"));
        Path copy = processes.newFolder();
        assertThat(inspect(folder, 1).getString("status")).isEqualTo("damaged");
        assertThat(ebb("repair", folder, "--to", copy).status()).isZero();

        assertThat(serve(copy.resolve("appendonlydir")).mget("a", "b")).containsExactly("1", null);
    }

    @Test
    void anUnsupportedAofIsNamedByEveryToolAndNeverCut() throws IOException {
        Server server = processes.ebb(AOF);
        String commands = "#TS:1\r\n" + resp("SET a 1", "JSON.SET doc $ 1", "SET b 2");
        Path log = Files.writeString(server.dir().resolve("appendonly.aof"), commands);
        Path copy = processes.newFolder().resolve("copy");

        assertThat(server.launch().awaitExit()).isOne();
        assertThat(server.log()).contains("is unsupported", "json.set").doesNotContain("repair");
        assertThat(inspect(log, 1).getString("status")).isEqualTo("unsupported");
        assertRefused(ebb("repair", log, "--to", copy), "is unsupported", "json.set");
        assertRefused(ebb("restore", log, "--until", "1700000000", "--to", copy), "is unsupported", "json.set");
        assertThat(copy).doesNotExist();
        assertThat(log).hasContent(commands);
    }

    @Test
    void theTimeOfAFlushRestoresAllThatCameBeforeItsTransaction() throws IOException {
        Server server = processes.embedded(AOF).start();
        Pipeline sameBatch = server.client().pipelined();
        sameBatch.set("before", "1");
        for (String command :
                List.of("MULTI", "INCR before", "SELECT 2", "FLUSHDB", "EXEC", "FLUSHALL", "SET after 1")) {
            String[] words = command.split(" ");
            sameBatch.sendCommand(() -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length));
        }
        sameBatch.sync();

        JSONObject log = source(inspect(server.dir(), 0), 0);
        JSONObject flush = log.getJSONArray("latest_flushes").getJSONObject(0);
        assertThat(log.getLong("flushes")).isEqualTo(2);
        assertThat(flush.toMap())
                .containsEntry("command", "FLUSHDB")
                .containsEntry("database", 2)
                .containsEntry("keys_before", 1);
        assertThat(flush.getLong("time_ms")).isBetween(log.getLong("start_time_ms"), log.getLong("end_time_ms"));
        String shown = ebb("inspect", server.dir()).out().replaceFirst("(?s).*?(\\S+) +FLUSHDB.*", "$1");
        Path copy = processes.newFolder();
        assertThat(ebb("restore", server.dir(), "--until", shown, "--to", copy).out())
                .contains("just before the flush");

        assertThat(copy.resolve("dump.rdb")).content(ISO_8859_1).doesNotContain("repl-id");
        Jedis restored = serve(copy.resolve("dump.rdb"));
        assertThat(restored.get("before")).isEqualTo("1");
        assertThat(restored.info("keyspace")).doesNotContain("db2");
        assertRefused(
                ebb(
                        "restore",
                        server.dir(),
                        "--until",
                        log.getLong("start_time_ms") - 1,
                        "--to",
                        processes.newFolder()),
                "begins at");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1700000010",
                "1700000019.999",
                "1700000010000",
                "2023-11-14T22:13:30Z",
                "2023-11-14 23:13:35+01:00"
            })
    void restoreFollowsRedisStampsAndIgnoresDamageBeyondItsMoment(String until) throws IOException {
        Path log = Files.writeString(
                processes.newFolder().resolve("appendonly.aof"),
                "#TS:1700000000\r\n" + resp("SET a 1") + "#TS:1700000010\r\n" + resp("SET b 1", "PEXPIREAT b 5")
                        + "#TS:1700000020\r\n" + resp("SET c 1") + "damage");
        Path copy = processes.newFolder();

        assertThat(ebb("restore", log, "--until", until, "--to", copy).out())
                .startsWith("Restored 2 keys")
                .contains("last changed at 2023-11-14T22:13:30.000Z");
    }

    @Test
    void restoreIgnoresDamageInTheVeryNextBatch() throws IOException {
        Server server = processes.restartable(AOF).start();
        server.client().set("kept", "1");
        long moment = System.currentTimeMillis();
        Patience.await("a later millisecond").until(() -> System.currentTimeMillis() > moment);
        server.client().set("later", "sound");
        server.stop();
        replace(server.dir().resolve("appendonlydir/appendonly.aof.1.incr.aof"), "sound", "wound");

        assertThat(ebb("restore", server.dir(), "--until", moment, "--to", processes.newFolder())
                        .out())
                .startsWith("Restored 1 key");
    }

    @Test
    void whatCannotBeDoneIsRefusedWithItsCause() throws IOException {
        Path folder = processes.newFolder();
        Path copy = folder.resolve("copy");
        assertRefused(ebb("inspect", folder), "holds no RDB file and no AOF");
        assertRefused(ebb("inspect", copy), copy.toString());

        Path log = Files.writeString(folder.resolve("appendonly.aof.1.incr.aof"), resp("SET a 1"));
        assertRefused(ebb("inspect", folder), "no manifest");
        assertRefused(ebb("restore", log, "--until", "1700000000", "--to", copy), "aof-timestamp-enabled");
        Files.writeString(log, "#TS:1\r\n" + resp("SET a 1") + "damage");
        assertRefused(ebb("restore", log, "--until", "1700000000", "--to", copy), "ebb repair");
        assertThat(ebb("restore", log, "--until", "noon", "--to", copy).err()).contains("expected a time");
        assertThat(copy).doesNotExist();
    }

    @Test
    void aBadManifestIsReportedAsDamage() throws IOException {
        Path folder = Files.createDirectory(processes.newFolder().resolve("appendonlydir"));
        Path manifest = Files.writeString(folder.resolve("appendonly.aof.manifest"), "nonsense\n");

        assertThat(source(inspect(folder.getParent(), 1), 0).getString("problem"))
                .contains("is not a manifest");
        assertRefused(ebb("restore", folder, "--to", processes.newFolder()), "is not a manifest");

        Files.writeString(manifest, "file gone seq 1 type i\n");
        assertThat(source(inspect(manifest, 1), 0).getString("problem")).contains("gone is missing");
    }

    private static Outcome ebb(Object... arguments) {
        return EmbeddedTool.run(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    }

    private JSONObject inspect(Path path, int status) {
        Outcome outcome = ebb("inspect", path, "--json");
        assertThat(outcome.status()).as(outcome.toString()).isEqualTo(status);
        return new JSONObject(outcome.out());
    }

    private Jedis serve(Path data) throws IOException {
        Server server = processes.embedded(AOF);
        Files.move(data, server.dir().resolve(data.getFileName()));
        return server.start().client();
    }

    private static JSONObject source(JSONObject report, int index) {
        return report.getJSONArray("sources").getJSONObject(index);
    }

    private static void assertRefused(Outcome outcome, String... causes) {
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains(causes);
    }

    private static byte[] replace(Path file, String text, String replacement) throws IOException {
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace(text, replacement), ISO_8859_1);
        return Files.readAllBytes(file);
    }

    private static String resp(String... commands) {
        RespWriter bytes = RespWriter.standalone();
        Stream.of(commands).forEach(command -> bytes.strings(Words.split(command)));
        return bytes.bytes().toString();
    }
}

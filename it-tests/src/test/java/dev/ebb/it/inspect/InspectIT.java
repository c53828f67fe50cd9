package dev.ebb.it.inspect;

import static dev.ebb.it.harness.Patience.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The procedures of docs/inspecting.md. */
class InspectIT {
    private static final long DEADLINE_MS = 4_000_000_000_000L;
    private static final String FILL = "for i = 1, %d do redis.call(%s) end";

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aServerAndItsFileShowTheSamePrefixesAndBurst() throws IOException {
        Server server = processes.embedded().start();
        server.client().eval(FILL.formatted(2000, "'set', 'session:' .. i, 'x', 'pxat', '" + DEADLINE_MS + "'"));
        server.client().eval(FILL.formatted(100, "'set', 'user:' .. i .. ':cart', string.rep('x', 5000)"));
        server.client().set("<script>&:1", "x");
        server.client().save();
        Path page = processes.newFolder().resolve("memory.html");

        for (Object source : List.of(server.dir(), "redis://" + server.address())) {
            JSONObject found = inspect(source, "--report", page);
            assertThat(column(found.getJSONArray("prefixes"), "prefix", "keys", "keys_without_deadline"))
                    .containsExactly("user: 100 100", "session: 2000 0", "<script>&: 1 1");
            assertThat(column(found.getJSONArray("prefixes"), "memory_bytes").stream()
                            .mapToLong(Long::parseLong)
                            .sum())
                    .isEqualTo(found.getLong("memory_bytes"));
            assertThat(found.query("/prefixes/0/parts/0/prefix")).isEqualTo("user:*:cart");
            assertThat(found.query("/expiry/8/keys")).isEqualTo(2000);
            assertThat(found.getJSONArray("expiry_bursts").toList())
                    .containsExactly(Map.of("start_ms", DEADLINE_MS, "seconds", 1, "keys", 2000));
            assertThat(ebb("inspect", source).out()).contains("of which user:*:cart", "Warning: 2000 keys");
            assertThat(Files.readString(page))
                    .contains(
                            "<svg", "&lt;script&gt;&amp;:", "Warning: 2000 keys", "in over 30 days", "Counted from 20")
                    .doesNotContain("<script", "src=", "href=");
        }
    }

    @Test
    void aServersKeyThatEbbCannotDecodeIsNamedAndTheOthersAreCounted() {
        Server redis = processes.redis().start();
        new Caller(redis).call("ARSET", "row", "0", "x");
        redis.client().set("plain", "1");

        Outcome outcome = ebb("inspect", "redis://" + redis.address(), "--json");

        assertThat(outcome.status()).isOne();
        assertThat(new JSONObject(outcome.out()).query("/sources/0/keys")).isEqualTo(1);
        assertThat(outcome.out()).contains("\"unsupported\"", "row\\\" holds an array");
    }

    @Test
    void filesThatShareNoSlotGetATotal() throws IOException {
        Server server = processes.embedded().start();
        Path folder = processes.newFolder();
        for (String key : List.of("user:a", "user:b")) {
            server.client().flushAll();
            server.client().set(key, "1");
            server.client().save();
            Files.copy(server.dir().resolve("dump.rdb"), folder.resolve(key.replace(':', '-') + ".rdb"));
        }

        assertThat(new JSONObject(ebb("inspect", folder, "--json").out()).query("/total/prefixes/0/keys"))
                .isEqualTo(2);
        assertThat(ebb("inspect", folder).out()).contains("ALL SHARDS");
        Files.copy(folder.resolve("user-a.rdb"), folder.resolve("copy.rdb"));
        assertThat(ebb("inspect", folder).out()).doesNotContain("ALL SHARDS");
    }

    @ParameterizedTest
    @ValueSource(strings = {"embedded", "redis"})
    void everyChangeOfAKeyIsListed(String kind) {
        Server server = processes.server(kind).start("--appendonly", "yes", "--aof-timestamp-enabled", "yes");
        Caller caller = new Caller(server);
        run(caller, "SET k base", "SET other 1");
        rewrite(server);
        long startMs = System.currentTimeMillis();
        // Redis gives a new file its first time only when a new second begins.
        await("the next second")
                .until(() -> Long.parseLong(server.client().time().get(0)) > startMs / 1000);
        run(caller, "MSET other 2 k second", "COPY k copy", "SET value k");
        run(caller, "MULTI", "INCR other", "APPEND k !", "EXEC");
        run(caller, "RENAME k away", "DEL k other", "COPY away k", "MOVE k 1", "SWAPDB 0 1", "FLUSHDB", "FLUSHALL");
        run(caller, "XGROUP CREATE k g 0 MKSTREAM", "XGROUP SETID k g 5-0", "PEXPIRE k 20");
        await("the key to expire").until(() -> !server.client().exists("k"));
        server.shutDown();

        JSONObject history = inspect(server.dir(), "--key", "k").getJSONObject("key_history");

        assertThat(column(history.getJSONArray("in_base"), "database")).containsExactly("0");
        JSONArray changes = history.getJSONArray("changes");
        assertThat(column(changes, "database", "effect", "command"))
                .map(change -> change.replaceFirst("(?<=XGROUP \\w{5,6}|PEXPIREAT|FLUSHDB) .*", ""))
                .containsExactly(
                        "0 changed MSET other 2 k second",
                        "0 changed APPEND k !",
                        "0 deleted RENAME k away",
                        "0 created COPY away k",
                        "0 deleted MOVE k 1",
                        "1 created MOVE k 1",
                        "0 created SWAPDB 0 1",
                        "1 deleted SWAPDB 0 1",
                        "0 deleted FLUSHDB",
                        "0 created XGROUP CREATE",
                        "0 changed XGROUP SETID",
                        "0 changed PEXPIREAT",
                        "0 expired DEL k");
        assertThat(column(changes, "time_ms"))
                .map(Long::parseLong)
                .isSorted()
                .allMatch(timeMs -> timeMs > startMs - 2000 && timeMs <= System.currentTimeMillis());
        assertThat(ebb("inspect", server.dir(), "--key", "k").out()).contains("is in the log's base", "13 changes");
    }

    @Test
    void flushesAndChangesAreListedThroughKeptGenerations() {
        Server server = processes
                .embedded("--appendonly", "yes", "--aof-keep-history", "3600")
                .start();
        Caller caller = new Caller(server);
        run(caller, "SET k 1", "FLUSHALL", "SET k 2");
        rewrite(server);
        run(caller, "FLUSHALL");

        JSONObject found = inspect(server.dir(), "--key", "k");

        assertThat(found.getInt("kept_generations")).isOne();
        assertThat(column(found.getJSONArray("latest_flushes"), "number")).containsExactly("1", "2");
        assertThat(found.getJSONObject("key_history").getJSONArray("in_base")).isEmpty();
        assertThat(column((JSONArray) found.query("/key_history/changes"), "effect"))
                .containsExactly("created", "deleted", "created", "deleted");
    }

    @Test
    void aMembersFolderHasTheChangesOfABinaryKey() {
        Trio group = new Trio(processes, 1).start();
        Server member = group.leader();
        run(new Caller(member), "RPUSH é\n a", "LMOVE é\n other LEFT LEFT", "LOCK ACQUIRE é\n me 100000");
        group.stop(member);

        JSONObject found = inspect(member.dir(), "--key", "\"\\xc3\\xa9\\n\"");

        JSONArray changes = found.getJSONObject("key_history").getJSONArray("changes");
        assertThat(column(changes, "effect")).containsExactly("created", "deleted", "created");
        assertThat(column(changes, "time_ms")).doesNotContain("null");
    }

    @Test
    void whatCannotBeDoneIsRefusedWithItsCauseAndWithNoPassword() {
        Server server = processes.embedded().start();
        server.client().save();
        Path file = server.dir().resolve("dump.rdb");
        String url = "redis://:secret@" + server.address();

        assertThat(ebb("inspect", file, "--key", "k").err()).contains("an RDB file has no history");
        assertThat(ebb("inspect", url, "--key", "k").err()).contains("Name the server's folder");
        assertThat(ebb("inspect", file, "--report", file).err()).contains("names a file of data");
        assertThat(ebb("inspect", file, "--report", server.dir().resolve("gone/page.html"))
                        .err())
                .contains("its folder does not exist");
        assertThat(ebb("inspect", url).err()).contains("AUTH failed").doesNotContain("secret");
        assertThat(ebb("inspect", file, url).err()).contains("Unmatched").doesNotContain("secret");
    }

    @Test
    void slipsOfTheHandAreNamedBeforeAnythingIsRead() throws IOException {
        Path folder = processes.newFolder();
        Path file = Files.writeString(folder.resolve("dump.rdb"), "REDIS0003\377", ISO_8859_1);
        Path packed = Files.write(folder.resolve("dump.rdb.gz"), new byte[] {0x1f, (byte) 0x8b});
        Path restored = folder.resolve("restored");

        assertThat(ebb("inspect", packed).err()).contains("Unpack it first");
        assertThat(ebb("inspect", file, "--report", folder).err()).contains("it is a folder");
        assertThat(ebb("inspect", "rediss://127.0.0.1:1", "--cert", "a.crt", "--key", "a.key")
                        .err())
                .contains("use --cert-key");
        assertThat(ebb("restore", file, "--key", "cart:42", "--to", restored).err())
                .contains("--key needs --cert");
        assertThat(restored).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lz4", "no"})
    @Tag("soak")
    void anRdbFileNeedsLessMemoryThanItsData(String compression) {
        Server server = processes.embedded("--rdbcompression", compression).start();
        for (int round = 0; round < 10; round++) {
            String name = "'" + round + "' .. i";
            server.client()
                    .eval(FILL.formatted(20_000, "'set', redis.sha1hex(" + name + ") .. ':x', 'x', 'ex', 99 * i"));
            server.client().eval(FILL.formatted(5, "'setrange', 'string:' .. " + name + ", 1000000, 'x'"));
            server.client().eval(FILL.formatted(5000, "'rpush', 'list:" + round + "', string.rep('x', 1000)"));
        }
        server.client().save();
        var command = new ProcessBuilder(Programs.ebb("inspect", server.dir().toString(), "--json"));
        command.environment().put("EBB_JAVA_OPTS", "-Xmx32m -XX:MaxDirectMemorySize=32m");

        Outcome outcome = processes.spawn(command).finish();

        assertThat(outcome.status()).as(outcome.err()).isZero();
        JSONObject found = new JSONObject(outcome.out()).getJSONArray("sources").getJSONObject(0);
        assertThat(found.getLong("keys")).isEqualTo(server.client().dbSize());
        assertThat(found.getLong("memory_bytes")).isGreaterThan(100_000_000);
    }

    private static void run(Caller caller, String... commands) {
        for (String command : commands) {
            assertThat(caller.call(command.split(" "))).as(command).doesNotContain("ERR");
        }
    }

    private static void rewrite(Server server) {
        long before = server.info().number("aof_rewrites");
        server.client().bgrewriteaof();
        await("the rewrite")
                .until(() -> server.info().number("aof_rewrites") > before
                        && server.info().number("aof_rewrite_in_progress") == 0);
    }

    /** For each object, these fields with spaces between them. */
    private static List<String> column(JSONArray objects, String... fields) {
        return IntStream.range(0, objects.length())
                .mapToObj(i -> String.join(
                        " ",
                        Stream.of(fields)
                                .map(field ->
                                        objects.getJSONObject(i).get(field).toString())
                                .toList()))
                .toList();
    }

    private static JSONObject inspect(Object... arguments) {
        Outcome outcome = ebb(Stream.concat(Stream.of("inspect", "--json"), Stream.of(arguments))
                .toArray());
        assertThat(outcome.status()).as(outcome.toString()).isZero();
        return new JSONObject(outcome.out()).getJSONArray("sources").getJSONObject(0);
    }

    private static Outcome ebb(Object... arguments) {
        return EmbeddedTool.run(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    }
}

package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.consensus.storage.RaftFolder;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.json.JSONObject;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Every release's files must open for good. A release's folder has the commands that made its data in databases 0 and
 * 1, the replies that Redis gives after them, and a server's folder for each format. Never change one: add another.
 */
class FixturesIT {
    private static final String ARROW = " -> ";

    /** Its snapshot has database 0. Its log has database 1, and then a SET and a FLUSHDB in database 2. */
    private static final Path MEMBER = Path.of("0.1.0/member");

    /** That member's log names these. They lie just above the harness's ports. */
    private static final String PEERS = "127.0.0.1:32710:32720,127.0.0.1:32711:32721,127.0.0.1:32712:32722";

    private static final int FIRST_PORT = 32710;

    @RegisterExtension
    final Processes processes = new Processes();

    static List<Path> formats() throws IOException {
        try (Stream<Path> folders = Files.find(
                root(),
                2,
                (path, attributes) ->
                        attributes.isDirectory() && root().relativize(path).getNameCount() == 2)) {
            return folders.filter(folder -> !folder.endsWith("member"))
                    .map(root()::relativize)
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("formats")
    void aReleasesFilesOpenWithTheirContent(Path format) throws IOException {
        Path folder = root().resolve(format);
        Server server =
                processes.embedded("--appendonly", Files.exists(folder.resolve("appendonlydir")) ? "yes" : "no");
        copy(folder, server.dir());
        assertContent(server.start().client(), format);
    }

    @Test
    void theToolsReadAMembersFolderWhole() throws IOException {
        String folder = root().resolve(MEMBER).toString();
        Server server = processes.embedded();
        String target = server.dir().toString();

        JSONObject report =
                new JSONObject(EmbeddedTool.run("inspect", folder, "--json").out());
        assertThat(report.getString("status")).isEqualTo("ok");
        assertThat(report.query("/sources/0/format")).isEqualTo("consensus");
        assertThat(report.query("/sources/0/last_term")).isEqualTo(1);
        assertThat(report.query("/sources/0/last_index")).isEqualTo(95);
        assertThat(report.query("/sources/0/latest_flushes/0/number")).isEqualTo(1);
        assertThat(EmbeddedTool.run("restore", folder, "--until", "4000000000", "--to", target)
                        .err())
                .contains("has no times", "--before-flush");
        assertThat(EmbeddedTool.run("restore", folder, "--before-flush", "2", "--to", target)
                        .err())
                .contains("has no flush number 2");
        assertThat(EmbeddedTool.run("restore", folder, "--before-flush", "1", "--to", target)
                        .out())
                .contains("just before flush 1");

        Jedis client = server.start().client();
        assertContent(client, MEMBER);
        client.select(2);
        assertThat(client.get("flushed")).isEqualTo("once");
    }

    @Test
    void theToolsDoNotTakeAJoinersFolderForTheGroupsData() throws IOException {
        Path dir = processes.newFolder();
        Path log = dir.resolve("consensus").resolve(RaftFolder.GROUP.toString());
        copy(root().resolve(MEMBER), dir);
        Files.createFile(dir.resolve("consensus/joining"));
        assertThat(restore(dir).err()).contains("had yet to finish joining", "Later writes may be missing");

        // It has set that log aside, and its new one is still empty.
        Path setAside = Files.move(log, dir.resolve("consensus.damaged-1"));
        Files.createDirectories(log.resolve("sm"));

        assertThat(restore(dir).err()).contains("Name one of", "consensus.damaged-1");
        assertThat(restore(log).err()).contains("no data to restore");
        assertThat(restore(setAside).out()).contains("Restored", "found a new group");
        assertThat(EmbeddedTool.run("inspect", dir.toString()).out())
                .containsPattern("(?s)Last entry +none.*consensus.damaged-1.*Last entry +term 1, index 95");
    }

    @Tag("soak")
    @Test
    void membersOpenAMembersFolderWhole() throws IOException {
        List<Server> majority = List.of(
                processes.embeddedOn(FIRST_PORT, "--consensus-peers", PEERS),
                processes.embeddedOn(FIRST_PORT + 1, "--consensus-peers", PEERS));
        for (Server member : majority) {
            copy(root().resolve(MEMBER), member.dir());
            member.start();
        }

        Server leader = Patience.await("a leader")
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(
                        () -> majority.stream()
                                .filter(member -> member.info().says("role", "master"))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
        assertContent(leader.client(), MEMBER);
        assertThat(majority).allSatisfy(member -> assertThat(member.log()).doesNotContain("aside"));
    }

    private Outcome restore(Path folder) {
        return EmbeddedTool.run(
                "restore", folder.toString(), "--to", processes.newFolder().toString());
    }

    /** Runs the commands that made a release's data. */
    static void fill(Jedis client, String release, int database) throws IOException {
        client.select(database);
        Files.readAllLines(root().resolve(release).resolve("commands.txt")).forEach(command -> ask(client, command));
    }

    static void assertContent(Jedis client, Path format) throws IOException {
        List<String> expected = Files.readAllLines(root().resolve(format).resolveSibling("expected.txt"));
        // In an AOF, the first is in the base and the second in the increment.
        for (int database = 0; database < 2; database++) {
            client.select(database);
            assertThat(expected.stream().map(line -> ask(client, line.substring(0, line.indexOf(ARROW)))))
                    .as("database %d", database)
                    .isNotEmpty()
                    .isEqualTo(expected);
        }
    }

    private static String ask(Jedis client, String command) {
        byte[][] words =
                Words.split(Slice.of(command)).stream().map(Slice::toBytes).toArray(byte[][]::new);
        return command + ARROW + render(client.sendCommand(() -> words[0], Arrays.copyOfRange(words, 1, words.length)));
    }

    private static String render(Object reply) {
        if (reply instanceof List<?> items) {
            return items.stream().map(FixturesIT::render).toList().toString();
        }
        return reply instanceof byte[] bytes ? Words.quote(Slice.of(bytes)) : Objects.toString(reply, "nil");
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.skip(1).toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
    }

    private static Path root() {
        return Programs.checkout().resolve("it-tests/src/test/resources/fixtures");
    }
}

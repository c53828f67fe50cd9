package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/**
 * Every release's files must open for good. A release's folder has the commands that made its data in databases 0 and
 * 1, the replies that Redis gives after them, and a server's folder for each format. Never change one: add another.
 */
class FixturesIT {
    private static final String ARROW = " -> ";

    @RegisterExtension
    final Processes processes = new Processes();

    static List<Path> formats() throws IOException {
        try (Stream<Path> folders = Files.find(
                root(),
                2,
                (path, attributes) ->
                        attributes.isDirectory() && root().relativize(path).getNameCount() == 2)) {
            return folders.map(root()::relativize).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("formats")
    void aReleasesFilesOpenWithTheirContent(Path format) throws IOException {
        Path folder = root().resolve(format);
        Server server =
                processes.embedded("--appendonly", Files.exists(folder.resolve("appendonlydir")) ? "yes" : "no");
        copy(folder, server.dir());
        Jedis client = server.start().client();
        List<String> expected = Files.readAllLines(folder.resolveSibling("expected.txt"));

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

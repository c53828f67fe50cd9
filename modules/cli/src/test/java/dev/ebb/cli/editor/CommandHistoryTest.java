package dev.ebb.cli.editor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.jline.reader.History;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandHistoryTest {
    @TempDir
    Path home;

    @Test
    void promptsShareAFileThatOnlyItsOwnerCanRead() throws IOException {
        CommandHistory first = open();
        CommandHistory second = open();

        first.add("SET  a \"\\xff é!\"");
        second.add("GET auth\nCONFIG GET requirepass");
        second.add("CONFIG GET requirepass");

        assertThat(lines(open())).containsExactly("SET  a \"\\xff é!\"", "GET auth", "CONFIG GET requirepass");
        assertThat(Files.getPosixFilePermissions(file())).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "AUTH s3",
                "  auth\tann s3",
                "\"\\x41UTH\" s3",
                "'AUTH' \"s3",
                "2 AUTH s3",
                "HELLO 3 SETNAME me AUTH ann s3",
                "acl  setuser ann on >s3",
                "ACL DRYRUN ann AUTH s3",
                "CONFIG SET requirepass s3",
                "CONFIG SET maxmemory 1gb MASTERAUTH s3",
                "CONFIG SET primaryauth s3",
                "CONSENSUS CONFIG SET requirepass s3",
                "CONFIG SET tls-key-file-pass s3",
                "MIGRATE host 1 key 0 100 AUTH s3",
                "MIGRATE host 1 \"\" 0 100 AUTH2 ann s3 KEYS a",
                "SENTINEL SET main auth-pass s3",
                "redis-cli -p 1 -a s3",
                "ebb cli -u redis://ann:s3@host"
            })
    void aLineWithAPasswordIsNeverKept(String line) {
        CommandHistory history = open();

        history.add(line);
        history.add("PING\n" + line);

        assertThat(lines(history)).containsExactly("PING");
        assertThat(file()).hasContent("PING");
    }

    @Test
    void aVariableMovesTheFile() {
        open(home + "/other").add("PING");

        assertThat(home.resolve("other")).hasContent("PING");
        assertThat(file()).doesNotExist();
    }

    @Test
    void withoutAUsableFileTheHistoryStaysInMemory() {
        for (String name : List.of("", home.toString(), home + "/missing/history")) {
            CommandHistory history = open(name);

            history.add("PING");

            assertThat(lines(history)).containsExactly("PING");
            assertThat(home).isEmptyDirectory();
        }
    }

    @Test
    void aLongFileIsCutToItsNewestLines() throws IOException {
        Files.write(file(), IntStream.range(0, 1200).mapToObj(i -> "GET " + i).toList());

        assertThat(lines(open())).hasSize(CommandHistory.KEPT_LINES).endsWith("GET 1199");
        assertThat(Files.readAllLines(file()))
                .hasSize(CommandHistory.KEPT_LINES)
                .endsWith("GET 1199");
    }

    private CommandHistory open() {
        return CommandHistory.locatedBy(Map.of("HOME", home.toString()));
    }

    private CommandHistory open(String name) {
        return CommandHistory.locatedBy(Map.of("HOME", home.toString(), "EBB_CLI_HISTFILE", name));
    }

    private Path file() {
        return home.resolve(".ebb_cli_history");
    }

    private static List<String> lines(History history) {
        return StreamSupport.stream(history.spliterator(), false)
                .map(History.Entry::line)
                .toList();
    }
}

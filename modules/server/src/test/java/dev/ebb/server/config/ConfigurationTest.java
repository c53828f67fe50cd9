package dev.ebb.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigurationTest {
    @TempDir
    Path folder;

    @Test
    void theFileAppliesFirstThenStandardInputThenTheCommandLine() throws Exception {
        Path file = write("a.conf", "hz 11\nmaxmemory 1k\npassword file");
        Sample sample = new Sample();

        sample.configuration.load(
                List.of(file.toString(), "--hz", "13", "-"),
                new ByteArrayInputStream("hz 12\nmaxmemory 2kb".getBytes(UTF_8)));

        assertThat(sample.password.get()).isEqualTo("file");
        assertThat(sample.maxmemory.get()).isEqualTo(2048);
        assertThat(sample.hz.get()).isEqualTo(13);
        assertThat(sample.configuration.file()).contains(file);
    }

    @Test
    void aFileFromAWindowsEditorGivesTheSameValuesAsACleanOne() throws Exception {
        Sample clean = Sample.loaded(write("clean.conf", "hz 11\nreplica-read-only no\npassword \"à #b\"\n"));
        Sample messy = Sample.loaded(
                write("messy.conf", "\uFEFFHZ\t11 \r\n\r\n  # it's fine\r\n Slave-Read-Only NO\r\npassword 'à #b'"));

        assertThat(messy.values()).isEqualTo(clean.values());
        assertThat(messy.password.get()).isEqualTo("à #b");
    }

    @Test
    void linesOfSaveReplaceTheDefaultAndThenAddUpUntilAnEmptyOne() throws Exception {
        Path file = write("a.conf", "save 900 1\nsave 60 5");

        assertThat(Sample.loaded(file).save.get()).containsExactly("900", "1", "60", "5");
        assertThat(Sample.loaded(file, "--save", "").save.get()).isEmpty();
        assertThat(Sample.loaded(file, "--save", "--hz", 5).save.get()).isEmpty();
    }

    @Test
    void argumentsMayBeGroupedAsContainerDefinitionsGroupThem() throws Exception {
        Sample sample = Sample.loaded("--hz 20", "--save", "60 5", "--password", "--a b");

        assertThat(sample.hz.get()).isEqualTo(20);
        assertThat(sample.save.get()).containsExactly("60", "5");
        assertThat(sample.password.get()).isEqualTo("--a b");
        assertThat(sample.configuration.file()).isEmpty();
    }

    @Test
    void includedFilesApplyInPlaceInNameOrderAndFromTheDataFolder() throws Exception {
        write("2.inc", "hz 2\nmaxmemory 2");
        write("1.inc", "hz 1\npassword one");
        write(".3.inc", "an editor's copy");

        Sample sample = Sample.loaded(
                write("a.conf", "hz 9\ndir '" + folder + "'\ninclude *.inc\ninclude none/*\nmaxmemory 3"));

        assertThat(sample.hz.get()).isEqualTo(2);
        assertThat(sample.password.get()).isEqualTo("one");
        assertThat(sample.maxmemory.get()).isEqualTo(3);
    }

    @Test
    void anErrorNamesTheFileTheLineTheDirectiveTheValueAndTheCause() throws Exception {
        Path inner = write("inner.conf", "# first\nhz 0");
        Path outer = write("outer.conf", "include '" + inner + "'");

        assertThat(refusal(outer)).isEqualTo(inner + ", line 2: 'hz 0': argument must be between 1 and 500 inclusive");
        assertThat(refusal("--maxmemory", "1\ngb"))
                .isEqualTo(
                        "command line: 'maxmemory \"1\\ngb\"': argument must be a memory value: a whole number, with no unit or with b, k, kb, m, mb, g or gb");
    }

    @Test
    void anErrorNeverShowsAPassword() throws Exception {
        for (String line : List.of("password secret too", "password \"secret", "pasword secret", "password=secret")) {
            assertThat(refusal(write("a.conf", line)))
                    .contains("line 1", "word")
                    .doesNotContain("secret");
            assertThat(refusal("--" + line)).contains("word").doesNotContain("secret");
        }
    }

    @Test
    void mistakesOnTheCommandLineAreNamed() {
        assertThat(refusal("--hz=5")).contains("put a space, not '='");
        assertThat(refusal("--password", "--hz", 5)).contains("'password': wrong number of arguments");
        assertThat(refusal("-p", 5)).contains("expected a directive such as --port, not '-p'");
        assertThat(refusal("--")).contains("expected a directive");
    }

    @Test
    void filesThatCannotBeUsedAreRefusedWithTheReason() throws Exception {
        Path loop = folder.resolve("loop.conf");

        assertThat(refusal(loop)).endsWith("can't read " + loop + ": No such file or directory");
        assertThat(refusal(folder)).endsWith("Is a directory");
        assertThat(refusal(write("loop.conf", "include '" + loop + "'"))).contains("does a file include itself?");
        assertThat(refusal(Files.writeString(loop, "hz 5", UTF_16))).endsWith("it is not UTF-8 text");
        assertThat(refusal(Files.writeString(loop, "password é", ISO_8859_1)))
                .endsWith("'password': it is not UTF-8 text");
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static String refusal(Object... arguments) {
        return org.junit.jupiter.api.Assertions.assertThrows(ConfigException.class, () -> Sample.loaded(arguments))
                .getMessage();
    }
}

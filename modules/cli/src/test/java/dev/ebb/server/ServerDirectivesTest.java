package dev.ebb.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.settings.Directives;
import dev.ebb.commands.reference.ReferencePages;
import dev.ebb.server.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds for every directive of a whole server, whichever module declares it. */
class ServerDirectivesTest {
    @RegisterExtension
    final WholeServer whole = new WholeServer();

    private final Directives directives = whole.directives;

    @Test
    void configSetTakesEveryDefaultAsConfigGetShowsIt() {
        assertThat(directives.all())
                .filteredOn(directive -> !directive.isFixedAtStart())
                .isNotEmpty()
                .allSatisfy(directive -> {
                    directive.assign(String.join(" ", directive.defaultWords()));
                    assertThat(directive.words()).as(directive.name()).isEqualTo(directive.defaultWords());
                });
    }

    @Test
    void noTwoDirectivesShareAName() {
        assertThat(directives.all().stream().flatMap(directive -> directive.names().stream()))
                .doesNotHaveDuplicates();
    }

    @Test
    void theSampleFileStatesOnlyDefaults() throws ConfigException {
        whole.load(ReferencePages.CHECKOUT.resolve("conf/ebb.conf"));

        assertThat(directives.all())
                .allSatisfy(directive ->
                        assertThat(directive.words()).as(directive.name()).isEqualTo(directive.defaultWords()));
    }

    @ParameterizedTest
    @CsvSource({
        "ebb, maxmemory-protect, lock:*",
        "primary, min-replicas-to-write, 1",
        "replica, replica-expired-reads, hide",
        "cache, expire-jitter-percent, 10",
        "consensus, tls-replication, yes",
        "consensus, expire-strategy, timer",
        "consensus, replica-expired-reads, hide",
        "shard, cluster-enabled, yes",
        "recommended, replica-protect-data, yes"
    })
    void eachSampleLoadsWithItsExamplesUncommented(String sample, String directive, String value, @TempDir Path folder)
            throws Exception {
        String uncommented = Files.readString(ReferencePages.CHECKOUT.resolve("conf/" + sample + ".conf"))
                .replaceAll("(?m)^#(?=[a-z])", "");

        whole.load(Files.writeString(folder.resolve("ebb.conf"), uncommented));

        assertThat(directives.find(directive).words()).containsExactly(value);
        assertThat(whole.server.configuration().ignored()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    maxmemroy 1gb              | unknown directive 'maxmemroy' (did you mean 'maxmemory'?)
    APPEND_ONLY yes            | (did you mean 'appendonly'?)
    requirepas secret          | unknown directive 'requirepas' (did you mean 'requirepass'?)
    loadmodule json.so         | Ebb lacks 'loadmodule', and ignoring it would not be safe
    rename-command FLUSHALL    | expected a command, and then a new name
    Import-Mode yes            | Ebb lacks 'import-mode'
    appendfsync sometimes      | one of the following: always, everysec, no
    maxmemory 1.5gb            | b, k, kb, m, mb, g or gb
    """)
    void aLineThatCannotBeKeptStopsTheStart(String line, String advice, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("my.conf"), "import-mode NO\n" + line);

        assertThatThrownBy(() -> whole.load(file))
                .hasMessageStartingWith(file + ", line 2: ")
                .hasMessageContaining(advice);
    }
}

package dev.ebb.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.keyspace.settings.Directives;
import dev.ebb.server.config.ConfigException;
import dev.ebb.server.host.Logging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds for every directive of a whole server, whichever module declares it. It is here, where every plug-in is present. */
class ServerDirectivesTest {
    private static final Path CHECKOUT = Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
            .filter(folder -> Files.exists(folder.resolve("conf/ebb.conf")))
            .findFirst()
            .orElseThrow();

    private final Server server = new Server();
    private final Directives directives = server.directives();

    @BeforeEach
    void declareThoseOfTheProcess() {
        new Logging(directives);
    }

    @AfterEach
    void close() {
        server.close();
    }

    @Test
    void theReferencePageMatchesTheDeclarations() throws IOException {
        Path page = CHECKOUT.resolve("docs/directives.md");
        if (Boolean.getBoolean("ebb.regenerate")) {
            Files.writeString(page, DirectivesPage.of(directives));
        }

        assertThat(page)
                .as("To regenerate the page, run: mvn test -pl modules/cli -am -Debb.regenerate=true")
                .usingCharset(UTF_8)
                .hasContent(DirectivesPage.of(directives));
    }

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
        server.configuration().load(List.of(CHECKOUT.resolve("conf/ebb.conf").toString()));

        assertThat(directives.all())
                .allSatisfy(directive ->
                        assertThat(directive.words()).as(directive.name()).isEqualTo(directive.defaultWords()));
    }

    @Test
    void theSampleFilesExamplesLoadOnceUncommented(@TempDir Path folder) throws Exception {
        String uncommented = Files.readString(CHECKOUT.resolve("conf/ebb.conf")).replaceAll("(?m)^#(?=[a-z])", "");

        server.configuration()
                .load(List.of(Files.writeString(folder.resolve("ebb.conf"), uncommented)
                        .toString()));

        assertThat(directives.find("maxmemory-protect").words()).containsExactly("lock:*");
    }
}

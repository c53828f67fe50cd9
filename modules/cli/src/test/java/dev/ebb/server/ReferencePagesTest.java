package dev.ebb.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReferencePagesTest {
    @RegisterExtension
    final WholeServer whole = new WholeServer();

    @Test
    void theDirectivesMatchTheirDeclarations() throws IOException {
        assertCurrent("docs/directives.md", DirectivesPage.of(whole.directives));
    }

    @Test
    void theCommandsMatchTheirDeclarations() throws IOException {
        new AofAndReplicas(whole.server.core());

        assertCurrent(
                "docs/commands.md", CommandsPage.of(whole.server.core().engine().table()));
    }

    private static void assertCurrent(String name, String text) throws IOException {
        Path page = WholeServer.CHECKOUT.resolve(name);
        if (Boolean.getBoolean("ebb.regenerate")) {
            Files.writeString(page, text);
        }
        assertThat(page)
                .as("To regenerate the page, run: mvn test -pl modules/cli -am -Debb.regenerate=true")
                .usingCharset(UTF_8)
                .hasContent(text);
    }
}

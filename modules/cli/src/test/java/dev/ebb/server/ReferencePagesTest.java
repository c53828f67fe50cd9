package dev.ebb.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.reference.ReferencePages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReferencePagesTest {
    private static final String COMMANDS_HEAD = """
    <!-- Generated from the declarations by ReferencePagesTest. -->
    # Commands

    Square brackets are optional, angle brackets group, bars choose, and dots repeat. [Compatibility](compatibility.md)
    lists the differences from Redis, [Consensus mode](consensus.md) the commands that only a group has, and
    [A shard's commands](shard-commands.md) those that only a shard has.
    """;

    @RegisterExtension
    final WholeServer whole = new WholeServer();

    @Test
    void theDirectivesMatchTheirDeclarations() throws IOException {
        ReferencePages.assertCurrent("docs/directives.md", DirectivesPage.of(whole.directives));
    }

    @Test
    void theTablesOfDirectivesOnOtherPagesMatchThemToo() throws IOException {
        List<Path> pages;
        try (Stream<Path> files = Files.list(ReferencePages.CHECKOUT.resolve("docs"))) {
            pages = files.filter(file -> file.toString().endsWith(".md") && !file.endsWith("directives.md"))
                    .toList();
        }
        assertThat(pages).isNotEmpty();
        for (Path page : pages) {
            String text = Files.readString(page);
            ReferencePages.assertCurrent(page.toString(), DirectivesPage.withCurrentTables(text, whole.directives));
            assertThat(text)
                    .as("%s has a table of directives that is not generated", page)
                    .doesNotContainPattern("(?<!-->)\n\\| Directive \\| Default");
        }
    }

    @Test
    void theCommandsMatchTheirDeclarations() throws IOException {
        new AofAndReplicas(whole.server.core());

        ReferencePages.assertCurrent(
                "docs/commands.md",
                COMMANDS_HEAD
                        + ReferencePages.tablesOf(
                                whole.server.core().engine().table().allWithSubcommands()));
    }
}

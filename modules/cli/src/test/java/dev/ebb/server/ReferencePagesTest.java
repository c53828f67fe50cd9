package dev.ebb.server;

import dev.ebb.commands.reference.ReferencePages;
import java.io.IOException;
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
    void theCommandsMatchTheirDeclarations() throws IOException {
        new AofAndReplicas(whole.server.core());

        ReferencePages.assertCurrent(
                "docs/commands.md",
                COMMANDS_HEAD
                        + ReferencePages.tablesOf(
                                whole.server.core().engine().table().allWithSubcommands()));
    }
}

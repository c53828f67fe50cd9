package dev.ebb.commands.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.ebb.commands.TestNode;
import dev.ebb.commands.declaration.Argument;
import dev.ebb.commands.declaration.Usage;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CatalogCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void keysAreFoundFromTheDeclarations() {
        node.expect("""
                COMMAND GETKEYS MSET a 1 b 2       -> ["a", "b"]
                COMMAND GETKEYSANDFLAGS RENAME a b -> [["a", [RW, access, delete]], ["b", [OW, update]]]
                COMMAND GETKEYS PING               -> -ERR The command has no key arguments
                COMMAND INFO nope rename           -> [nil, ["rename", 3, [write], 1, 2, 1, [@keyspace, @write, @slow], ...
                COMMAND LIST FILTERBY PATTERN OBJECT|F* -> ["object|freq"]
                """);
    }

    @Test
    void docsGiveTheArgumentsAsATree() {
        List<Argument> mset =
                Usage.parse("MSET key value [key value ...] [NX | EX seconds]").parts();

        assertThat(mset)
                .extracting(Argument::name, Argument::kind, Argument::optional, Argument::multiple)
                .containsExactly(
                        tuple("key-value", Argument.Kind.BLOCK, false, true),
                        tuple("nx-ex-seconds", Argument.Kind.ONEOF, true, false));
        node.expect("""
                COMMAND DOCS get -> ["get", ["summary", "Returns a string.", "group", "string", "arguments", [["name", "key", "type", "key", "flags", []]]]]
                """);
    }

    @Test
    void everyCommandIsDocumented() {
        assertThat(node.engine.table().allWithSubcommands())
                .allSatisfy(command ->
                        assertThat(command.summary()).as(command.name()).endsWith("."));
        assertThat(node.ask("COMMAND", "DOCS").items())
                .hasSize(2 * node.ask("COMMAND").items().size());
    }
}

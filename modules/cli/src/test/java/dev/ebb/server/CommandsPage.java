package dev.ebb.server;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.declaration.Group;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes docs/commands.md from the declarations. */
final class CommandsPage {
    private static final String HEAD = """
    <!-- Generated from the declarations by ReferencePagesTest. -->
    # Commands

    Square brackets are optional, angle brackets group, bars choose, and dots repeat. [Compatibility](compatibility.md)
    lists the differences from Redis, and [Consensus mode](consensus.md) the commands that only a group has.
    """;

    private CommandsPage() {}

    static String of(CommandTable table) {
        Map<Group, String> rows = table.allWithSubcommands()
                .filter(command ->
                        command.subcommands().isEmpty() && !command.name().endsWith("|help"))
                .sorted(Comparator.comparing(Command::name))
                .collect(Collectors.groupingBy(
                        Command::group, TreeMap::new, Collectors.mapping(CommandsPage::row, Collectors.joining())));
        return rows.entrySet().stream()
                .map(group -> heading(group.getKey()) + group.getValue())
                .collect(Collectors.joining("", HEAD, ""));
    }

    private static String heading(Group group) {
        String words = Syntaxes.spell(group).replace('-', ' ');
        return "\n## " + Character.toUpperCase(words.charAt(0)) + words.substring(1)
                + "\n\n| Command | Does |\n|---|---|\n";
    }

    private static String row(Command command) {
        String syntax = command.name().toUpperCase(Locale.ROOT).replace('|', ' ') + " "
                + command.usage().arguments();
        return "| `" + syntax.strip().replace("|", "\\|") + "` | "
                + command.summary().replace("|", "\\|") + " |\n";
    }
}

package dev.ebb.commands.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.Group;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the manual's generated pages from the declarations, and checks that they are current. */
public final class ReferencePages {
    public static final Path CHECKOUT = Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
            .filter(folder -> Files.exists(folder.resolve("conf/ebb.conf")))
            .findFirst()
            .orElseThrow();

    private ReferencePages() {}

    public static void assertCurrent(String name, String text) throws IOException {
        Path page = CHECKOUT.resolve(name);
        if (Boolean.getBoolean("ebb.regenerate")) {
            Files.writeString(page, text);
        }
        assertThat(page)
                .as("To regenerate the page, run: mvn test -pl modules/cli -am -Debb.regenerate=true")
                .usingCharset(UTF_8)
                .hasContent(text);
    }

    /** A heading and a table for each group. */
    public static String tablesOf(Stream<Command> commands) {
        Map<Group, String> rows = commands.filter(command ->
                        command.subcommands().isEmpty() && !command.name().endsWith("|help"))
                .sorted(Comparator.comparing(Command::name))
                .collect(Collectors.groupingBy(
                        Command::group, TreeMap::new, Collectors.mapping(ReferencePages::row, Collectors.joining())));
        return rows.entrySet().stream()
                .map(group -> heading(group.getKey()) + group.getValue())
                .collect(Collectors.joining());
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

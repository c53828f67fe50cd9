package dev.ebb.server;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import java.util.Comparator;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes docs/directives.md from the declarations, and the tables of a few directives that other pages have. */
final class DirectivesPage {
    private static final String HEAD = """
            <!-- Generated from the declarations by ReferencePagesTest. -->
            # Directives

            [Configuration](configuration.md) says how to give them. `CONFIG SET` changes those marked live.

            """;

    private static final String COLUMNS = "| Directive | Default | Values | Live | Meaning |\n|---|---|---|---|---|\n";

    /** A page asks for a table with a comment that names the directives. The table follows it. */
    private static final Pattern TABLE = Pattern.compile("(?m)^(<!-- Directives: (.+) -->\\n)(?:\\|.*\\n)*");

    private DirectivesPage() {}

    static String of(Directives directives) {
        return directives.all().stream()
                .sorted(Comparator.comparing(Directive::name))
                .map(DirectivesPage::row)
                .collect(Collectors.joining("", HEAD + COLUMNS, ""));
    }

    static String withCurrentTables(String page, Directives directives) {
        return TABLE.matcher(page)
                .replaceAll(table ->
                        Matcher.quoteReplacement(Stream.of(table.group(2).split(" "))
                                .map(name -> row(
                                        Objects.requireNonNull(directives.find(name), "there is no directive " + name)))
                                .collect(Collectors.joining("", table.group(1) + COLUMNS, ""))));
    }

    private static String row(Directive<?> directive) {
        String aliases =
                directive.names().stream().skip(1).map(DirectivesPage::code).collect(Collectors.joining(" or "));
        String defaultValue = String.join(" ", directive.defaultWords());
        return Stream.of(
                        code(directive.name()),
                        defaultValue.isEmpty() ? "none" : code(defaultValue),
                        directive.syntax().describe().replace("<", "&lt;"),
                        directive.isFixedAtStart() ? "no" : "yes",
                        directive.help() + (aliases.isEmpty() ? "" : " Also named " + aliases + "."))
                .map(cell -> cell.replace("|", "\\|"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String code(String text) {
        return "`" + text + "`";
    }
}

package dev.ebb.server.config;

import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The server's command line: {@code [file.conf] [-] [--directive value ...] [-]}. */
record ServerArguments(@Nullable String file, boolean readsStandardInput, List<Setting> settings) {
    static final String ORIGIN = "command line";

    static ServerArguments parse(List<String> arguments, Directives directives) throws ConfigException {
        Deque<String> rest = new ArrayDeque<>(arguments);
        String file = rest.isEmpty() || rest.getFirst().startsWith("-") ? null : rest.removeFirst();
        boolean readsStandardInput = "-".equals(rest.peekFirst())
                ? rest.remove("-")
                : "-".equals(rest.peekLast()) && rest.removeLastOccurrence("-");
        List<Setting> settings = new ArrayList<>();
        while (!rest.isEmpty()) {
            settings.add(takeSetting(rest, directives));
        }
        return new ServerArguments(file, readsStandardInput, settings);
    }

    private static Setting takeSetting(Deque<String> rest, Directives directives) throws ConfigException {
        String option = rest.removeFirst();
        if (!option.matches("(?s)--\\S.*")) {
            throw new ConfigException(
                    ORIGIN,
                    "expected a directive such as --port, not '" + Values.quoteIfNeeded(option)
                            + "' (a configuration file comes first, and there is only one)");
        }
        List<String> words = split(option.substring(2));
        String name = words.remove(0);
        // A lone value, such as a password, may itself start with two hyphens.
        Directive<?> directive = directives.find(name);
        if (words.isEmpty()
                && !rest.isEmpty()
                && directive != null
                && !directive.syntax().isList()
                && !namesDirective(rest.getFirst(), directives)) {
            words.add(rest.removeFirst());
        }
        while (!rest.isEmpty() && !rest.getFirst().startsWith("--")) {
            words.add(rest.removeFirst());
        }
        return new Setting(ORIGIN, name, words);
    }

    private static boolean namesDirective(String argument, Directives directives) {
        return argument.startsWith("--") && directives.find(argument.substring(2)) != null;
    }

    /** Container definitions often give a name and its value as one argument. */
    private static List<String> split(String option) throws ConfigException {
        try {
            return new ArrayList<>(Words.split(option));
        } catch (IllegalArgumentException e) {
            throw new ConfigException(ORIGIN, "'" + option.replaceFirst("(?s)[\\s=].*", "") + "': " + e.getMessage());
        }
    }
}

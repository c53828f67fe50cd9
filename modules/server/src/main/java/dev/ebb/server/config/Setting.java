package dev.ebb.server.config;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import java.util.List;
import java.util.stream.Stream;

/**
 * A directive's name and value, as written in a file or on the command line.
 *
 * @param origin where the setting was written, for error messages
 */
record Setting(String origin, String name, List<String> words) {
    /** The setting that gives a directive the value it has now. */
    static Setting of(Directive<?> directive) {
        // A list that is given as one word is split when it is read, so a single item needs its own quotes.
        boolean isOneWord = directive.words().size() <= 1;
        return new Setting(
                "CONFIG REWRITE", directive.name(), isOneWord ? List.of(Values.of(directive)) : directive.words());
    }

    boolean is(String keyword) {
        return name.equalsIgnoreCase(keyword);
    }

    boolean sets(Directive<?> directive) {
        return directive.names().stream().anyMatch(this::is);
    }

    String line() {
        return name + " " + Values.join(words);
    }

    void applyTo(Directives directives) throws ConfigException {
        Directive<?> directive = directives.find(name);
        if (directive == null) {
            // The value stays out of the message, as this may be a misspelt password directive.
            String shown = Values.quoteIfNeeded(name.replaceFirst("(?s)=.*", "=..."));
            String hint = name.contains("=")
                    ? "put a space, not '=', before the value"
                    : "did you mean '" + nearestName(directives) + "'?";
            throw new ConfigException(origin, "unknown directive '" + shown + "' (" + hint + ")");
        }
        try {
            directive.configure(words);
        } catch (IllegalArgumentException e) {
            String value = directive.isSensitive() || words.isEmpty() ? "" : " " + Values.join(words);
            throw new ConfigException(origin, "'" + name + value + "': " + e.getMessage());
        }
    }

    private String nearestName(Directives directives) {
        return Spelling.nearest(
                name,
                Stream.concat(
                        directives.all().stream().flatMap(known -> known.names().stream()), ForeignDirectives.names()));
    }
}

package dev.ebb.server.config;

import dev.ebb.keyspace.settings.Directive;
import dev.ebb.keyspace.settings.Directives;
import java.util.List;

/**
 * A directive's name and words, as a person gave them.
 *
 * @param origin where they stand, for messages
 */
record Setting(String origin, String name, List<String> words) {
    boolean isInclude() {
        return name.equalsIgnoreCase("include");
    }

    void applyTo(Directives directives) throws ConfigException {
        Directive<?> directive = directives.find(name);
        if (directive == null) {
            // The value stays out of the message, as this may be a misspelt password directive.
            String shown = Values.quoteIfNeeded(name.replaceFirst("(?s)=.*", "=..."));
            String hint = name.contains("=") ? "put a space, not '=', before the value" : "see docs/directives.md";
            throw new ConfigException(origin, "unknown directive '" + shown + "' (" + hint + ")");
        }
        try {
            directive.configure(Values.read(directive, words));
        } catch (IllegalArgumentException e) {
            String value = directive.isSensitive() || words.isEmpty() ? "" : " " + Values.join(words);
            throw new ConfigException(origin, "'" + name + value + "': " + e.getMessage());
        }
    }
}

package dev.ebb.server.config;

import dev.ebb.keyspace.settings.Directive;
import dev.ebb.resp.Slice;
import dev.ebb.resp.Words;
import java.util.List;
import java.util.stream.Collectors;

/** A directive's value as text. What is written here reads back as the same words. */
final class Values {
    private Values() {}

    /** A list may come as one word, as in {@code --save "60 1000"}, or as none, which empties it. */
    static List<String> read(Directive<?> directive, List<String> words) {
        if (!directive.syntax().isList() || words.size() > 1) {
            return words;
        }
        return words.isEmpty() || words.get(0).isBlank() ? List.of("") : Words.split(words.get(0));
    }

    static String join(List<String> words) {
        return words.stream().map(Values::quoteIfNeeded).collect(Collectors.joining(" "));
    }

    static String quoteIfNeeded(String word) {
        return Words.quoteIfNeeded(Slice.of(word));
    }
}

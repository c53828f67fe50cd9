package dev.ebb.tools.recovery;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import java.util.List;

/** The keys that a person has chosen: those that match any of some patterns, as KEYS reads them. */
public record KeyPatterns(List<Glob> patterns) {
    /** With no pattern, it chooses every key. */
    public static KeyPatterns of(List<String> patterns) {
        return new KeyPatterns(patterns.stream().map(Slice::of).map(Glob::of).toList());
    }

    boolean isEverything() {
        return patterns.isEmpty();
    }

    boolean matches(Slice key) {
        return isEverything() || patterns.stream().anyMatch(pattern -> pattern.matches(key));
    }
}

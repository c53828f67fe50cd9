package dev.ebb.scripting.run;

import dev.ebb.base.settings.Syntaxes;
import java.util.Optional;
import java.util.stream.Stream;

/** What a script declares about itself. The two about clusters mean nothing to one server. */
public enum ScriptFlag {
    NO_WRITES,
    ALLOW_OOM,
    ALLOW_STALE,
    NO_CLUSTER,
    ALLOW_CROSS_SLOT_KEYS;

    public static Optional<ScriptFlag> named(String name) {
        return Stream.of(values())
                .filter(flag -> Syntaxes.spell(flag).equals(name))
                .findFirst();
    }
}

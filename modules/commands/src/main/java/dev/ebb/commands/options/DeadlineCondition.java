package dev.ebb.commands.options;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.keyspace.Database;
import java.util.Optional;
import java.util.stream.Stream;

/** When a new deadline may replace the current one. Having none counts as the latest of all. */
public enum DeadlineCondition {
    NX,
    XX,
    GT,
    LT;

    public static Optional<DeadlineCondition> named(Slice word) {
        return Stream.of(values())
                .filter(condition -> word.is(Syntaxes.spell(condition)))
                .findFirst();
    }

    public boolean allows(long currentMs, long proposedMs) {
        boolean hasNone = currentMs == Database.NO_DEADLINE;
        return switch (this) {
            case NX -> hasNone;
            case XX -> !hasNone;
            case GT -> !hasNone && proposedMs > currentMs;
            case LT -> hasNone || proposedMs < currentMs;
        };
    }
}

package dev.ebb.lab.history;

import java.util.Set;

/** Judges a run from its history alone. */
public interface Check {
    /** @throws InconclusiveException if the history is too thin to show either way */
    Findings judge(History history);

    default Check and(Check other) {
        return history -> judge(history).and(other.judge(history));
    }

    /** See {@link Findings#limit(String)}. */
    default Check limitedTo(String verdict) {
        return history -> judge(history).limit(verdict);
    }

    /** See {@link Findings#caveat(String)}. */
    default Check withCaveat(String words) {
        return history -> judge(history).caveat(words);
    }

    /** See {@link Findings#price(String)}. */
    default Check atThePriceOf(String words) {
        return history -> judge(history).price(words);
    }

    /** Judges what was done to one key, with the faults around it. */
    default Check on(String key) {
        Set<Event.Kind> ofKeys = Set.of(Event.Kind.WRITE, Event.Kind.READ, Event.Kind.FOUND);
        return history -> judge(new History(history.events().stream()
                .filter(event ->
                        !ofKeys.contains(event.kind()) || event.subject().equals(key))
                .toList()));
    }
}

package dev.ebb.lab.schedule;

import java.util.Locale;

/** What a step does. These are the subcommands of {@code ebb cluster} that change a running cluster. */
public enum Verb {
    KILL,
    PAUSE,
    RESUME,
    RESTART,
    PROMOTE,
    PARTITION,
    DELAY,
    HEAL,
    ADD_SHARD;

    /** As a schedule spells it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether it acts on links, and not on processes. */
    public boolean affectsLinks() {
        return this == PARTITION || this == DELAY;
    }
}

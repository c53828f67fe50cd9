package dev.ebb.commands;

import dev.ebb.keyspace.ExpiryRules;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** Holds commands back for as long as anyone asks. Meanwhile nothing expires and nothing is evicted. */
public final class Pauses {
    public enum Scope {
        NONE,
        WRITES,
        ALL
    }

    private final Map<Object, Scope> byHolder = new HashMap<>();
    private final ExpiryRules rules;
    private Scope scope = Scope.NONE;

    Pauses(ExpiryRules rules) {
        this.rules = rules;
    }

    /** Replaces what this holder has asked for; {@link Scope#NONE} lets go. */
    public void set(Object holder, Scope wanted) {
        byHolder.put(holder, wanted);
        scope = Collections.max(byHolder.values());
        rules.setWritesPaused(scope != Scope.NONE);
    }

    public Scope scope() {
        return scope;
    }
}

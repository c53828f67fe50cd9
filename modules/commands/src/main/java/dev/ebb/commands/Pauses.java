package dev.ebb.commands;

import dev.ebb.keyspace.ExpiryPermissions;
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
    private final ExpiryPermissions rules;
    private Scope scope = Scope.NONE;

    Pauses(ExpiryPermissions rules) {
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

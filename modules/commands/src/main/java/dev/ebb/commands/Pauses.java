package dev.ebb.commands;

import dev.ebb.commands.declaration.Flag;
import dev.ebb.keyspace.ExpiryPermissions;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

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
    private long changes;

    public Pauses(ExpiryPermissions rules) {
        this.rules = rules;
    }

    /** Replaces what this holder has asked for; {@link Scope#NONE} withdraws its request. */
    public void set(Object holder, Scope wanted) {
        byHolder.put(holder, wanted);
        Scope widest = Collections.max(byHolder.values());
        changes += widest == scope ? 0 : 1;
        scope = widest;
        rules.setWritesPaused(scope != Scope.NONE);
    }

    public Scope scope() {
        return scope;
    }

    /** How often the scope has changed. */
    long changes() {
        return changes;
    }

    boolean isAnyInForce() {
        return scope != Scope.NONE;
    }

    /** Whether a request that has these flags has to wait. */
    boolean hold(Set<Flag> flags) {
        return switch (scope) {
            case NONE -> false;
            case WRITES -> flags.contains(Flag.WRITE) || flags.contains(Flag.MAY_REPLICATE);
            case ALL -> true;
        };
    }
}

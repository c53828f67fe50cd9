package dev.ebb.commands;

import dev.ebb.keyspace.Keyspace;
import java.util.ArrayList;
import java.util.List;

/**
 * The optional features that act before and after each command: the {@link CallObserver}s, client tracking among them,
 * and {@code key-rule}.
 *
 * <p>Whether there is any is worked out when that can change, and not for each command. So while all are off, they
 * cost a command one branch together.
 */
final class CallHooks {
    private final Keyspace keyspace;
    private final List<CallObserver> observers = new ArrayList<>();
    private boolean hasAny;

    CallHooks(Keyspace keyspace) {
        this.keyspace = keyspace;
        keyspace.onKeyRulesChange(this::refresh);
    }

    boolean hasAny() {
        return hasAny;
    }

    /** Is also due before the first command, since no listener hears of the rules that are configured at the start. */
    void refresh() {
        hasAny = !observers.isEmpty() || !keyspace.keyRules().isEmpty();
    }

    void add(CallObserver observer) {
        if (!observers.contains(observer)) {
            observers.add(observer);
        }
        refresh();
    }

    void remove(CallObserver observer) {
        observers.remove(observer);
        refresh();
    }

    void tellOfStart(Call call, boolean isRetry) {
        for (int i = 0; i < observers.size(); i++) {
            if (isRetry) {
                observers.get(i).retrying(call);
            } else {
                observers.get(i).starting(call);
            }
        }
    }

    void tellOfEnd(Call call, boolean isRetry) {
        for (int i = 0; i < observers.size(); i++) {
            if (isRetry) {
                observers.get(i).retried(call);
            } else {
                observers.get(i).ran(call);
            }
        }
    }
}

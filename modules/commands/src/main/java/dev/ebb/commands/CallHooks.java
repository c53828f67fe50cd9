package dev.ebb.commands;

import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Keyspace;
import java.util.ArrayList;
import java.util.List;

/**
 * The optional features that act before and after each command: the {@link CallObserver}s, client tracking among them,
 * {@code key-rule}, and the moves of a shard.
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

    /**
     * Works out again whether any hook is on. It must also be called before the first command, since no listener hears
     * of the key rules that are configured at the start.
     */
    void refresh() {
        hasAny = !observers.isEmpty()
                || !keyspace.keyRules().isEmpty()
                || keyspace.slots().isSharded();
    }

    /**
     * Whether the call is part of a shard's import or purge, which is so exactly if it is a replay on hidden keys. No
     * client has sent such a command, so it is neither counted nor shown to observers.
     */
    boolean movesKeys(Call call) {
        List<Keys> keys = call.command().keys();
        if (!keyspace.slots().isSharded() || !keyspace.rules().isApplying() || keys.isEmpty()) {
            return false;
        }
        Keys.Place place = keys.get(0).place();
        int first = place.firstIn(call.request());
        return first <= place.lastIn(call.request()) && keyspace.slots().isHidden(call.word(first));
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

package dev.ebb.commands.hashes;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.hashes.HashValue;
import java.util.ArrayList;
import java.util.List;

/**
 * One change made to several fields of a hash: a new deadline, none, or deletion. Closing it states the effect, for
 * just the fields that changed, in commands that Redis and Valkey both take.
 */
final class FieldChange implements AutoCloseable {
    private final Call call;
    private final long deadlineMs;
    private final boolean deletes;
    private final List<Slice> changed = new ArrayList<>();

    private FieldChange(Call call, long deadlineMs, boolean deletes) {
        this.call = call;
        this.deadlineMs = deadlineMs;
        this.deletes = deletes;
    }

    /** A deadline that has passed deletes, and {@link Database#NO_DEADLINE} clears. */
    static FieldChange toDeadline(Call call, long deadlineMs) {
        return new FieldChange(call, deadlineMs, deadlineMs != Database.NO_DEADLINE && call.isPast(deadlineMs));
    }

    static FieldChange deletion(Call call) {
        return new FieldChange(call, Database.NO_DEADLINE, true);
    }

    boolean deletes() {
        return deletes;
    }

    KeyEvent event() {
        if (deletes) {
            return HashEvents.HDEL;
        }
        return deadlineMs == Database.NO_DEADLINE ? HashEvents.HPERSIST : HashEvents.HEXPIRE;
    }

    /** Returns false for a field that is missing, or that has no deadline to clear. */
    boolean apply(HashValue hash, Slice field) {
        long currentMs = hash.deadlineMs(field);
        if (currentMs == HashValue.NO_FIELD
                || (!deletes && currentMs == Database.NO_DEADLINE && deadlineMs == currentMs)) {
            return false;
        }
        if (deletes) {
            hash.remove(field);
        } else {
            hash.setDeadline(field, deadlineMs);
        }
        changed.add(field);
        return true;
    }

    @Override
    public void close() {
        call.noEffect();
        if (!changed.isEmpty()) {
            Effect effect = beginEffect(call.word(1));
            changed.forEach(effect::word);
        }
    }

    private Effect beginEffect(Slice key) {
        if (deletes) {
            return call.effect("HDEL").word(key);
        }
        Effect effect = deadlineMs == Database.NO_DEADLINE
                ? call.effect("HPERSIST").word(key)
                : call.effect("HPEXPIREAT").word(key).word(deadlineMs);
        return effect.word("FIELDS").word(changed.size());
    }
}

package dev.ebb.keyspace.expiry;

import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.ExpiryStreams;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Reaper;
import dev.ebb.keyspace.index.DeadlineHeap;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.KeyRecord;

/**
 * Deals with one entry of a {@link DeadlineHeap} that has come due. An entry holds only a lower bound on its key's
 * deadline, so the key may still be alive.
 */
final class DueKeys {
    enum Outcome {
        /** Something was deleted or rescheduled, so the place may now hold another entry. */
        DONE(Chore.AT_ONCE),
        AWAITS_SNAPSHOT(Clock.NANOS_PER_MILLI),
        /** While such a key is the first, the {@link FrozenBypass} does the work and asks for the turns. */
        FROZEN(Chore.IDLE);

        private final long waitNanos;

        Outcome(long waitNanos) {
            this.waitNanos = waitNanos;
        }

        /** How soon to come back to a heap whose first entry has had this outcome. */
        long waitNanos() {
            return waitNanos;
        }
    }

    private final Reaper reaper;
    private final ExpiryStreams expiryStreams;
    private final SlotAccess slots;
    private final KeyRecord record;

    DueKeys(Keyspace keyspace) {
        reaper = keyspace.reaper();
        expiryStreams = keyspace.expiryStreams();
        slots = keyspace.slots();
        record = new KeyRecord(keyspace.memory());
    }

    /** Deletes the key at a place in the heap of keys, or corrects its bound if its deadline was put off. */
    Outcome expireKey(Database database, int place) {
        DeadlineHeap deadlines = database.table().deadlines();
        record.bind(deadlines.refAt(place));
        if (record.deadlineMs() > deadlines.boundAt(place)) {
            database.table().tighten(record);
        } else if (slots.isFrozen(record.key())) {
            return Outcome.FROZEN;
        } else if (expiryStreams.mustWaitToExpire(database, record.key())) {
            return Outcome.AWAITS_SNAPSHOT;
        } else {
            reaper.expireIfDue(database, record.ref());
        }
        return Outcome.DONE;
    }

    /** Deletes one batch of the due fields of the collection at a place in the heap of field deadlines. */
    Outcome expireFields(Database database, int place) {
        record.bind(database.table().fieldDeadlines().refAt(place));
        if (slots.isFrozen(record.key())) {
            return Outcome.FROZEN;
        }
        if (database.mustWaitForSnapshot(record.key())) {
            return Outcome.AWAITS_SNAPSHOT;
        }
        reaper.expireIfDue(database, record.ref());
        return Outcome.DONE;
    }
}

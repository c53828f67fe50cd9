package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.keyspace.effects.Effect;

/** Deletes the expired fields of hashes, and tells the stream, the listeners and INFO. Only a primary may use it. */
final class FieldReaper {

    private static final KeyEvent HEXPIRED = new KeyEvent("hexpired", KeyEvent.Category.HASH);
    private static final Slice HDEL = Slice.of("HDEL");

    private final Keyspace keyspace;
    private final ChangeListener listener;
    private final Counter expiredFields;

    /** Bounds both a look-up's delay and the length of one HDEL. */
    private final int fieldsPerBatch;

    FieldReaper(Keyspace keyspace, ChangeListener listener, Directives directives, Statistics statistics) {
        fieldsPerBatch = directives.threshold("reaped-fields-per-batch", 1, 128);
        this.keyspace = keyspace;
        this.listener = listener;
        expiredFields = statistics.counter("expired_subkeys");
    }

    boolean hasDueFields(Entry entry) {
        long dueMs = entry.table().fieldsDueMs(entry.record());
        return dueMs != Database.NO_DEADLINE && keyspace.clock().nowMs() > dueMs;
    }

    /** Deletes the earliest fields of a hash that has some due, and the key with its last. */
    void reapSome(Database database, Entry entry) {
        keyspace.beforeChange(entry);
        Value hash = entry.value();
        Effect hdel = beginEffect(database, hash.key());
        for (int done = 0; done < fieldsPerBatch && hasDueFields(entry); done++) {
            hash.removeEarliestField(hdel::word);
            expiredFields.increment();
        }
        endEffect(database, hash.key());
        if (hash.isSpent()) {
            listener.changed(database, hash.key(), KeyEvent.DEL);
            database.remove(entry);
        }
    }

    /** For a field that the caller removes. */
    void announce(Database database, Slice key, Slice field) {
        beginEffect(database, key).word(field);
        expiredFields.increment();
        endEffect(database, key);
    }

    private Effect beginEffect(Database database, Slice key) {
        keyspace.effects().beginUnit();
        return keyspace.effects().add(database.index()).word(HDEL).word(key);
    }

    private void endEffect(Database database, Slice key) {
        keyspace.effects().endUnit();
        listener.changed(database, key, HEXPIRED);
    }
}

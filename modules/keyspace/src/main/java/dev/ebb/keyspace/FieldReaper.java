package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.effects.EffectStream;
import java.util.List;

/**
 * Deletes the expired fields of hashes, and tells the stream, the listeners and INFO.
 *
 * <p>A look-up deletes one batch, so that a million fields that expire together stall nobody, and the hash hides the
 * rest. Nothing stays hidden from a write, though: the hash deletes each expired field that a write meets, so the HDEL
 * precedes the write in the stream.
 *
 * <p>Invariant: a write never starts on a hash whose fields have all expired. Such an HDEL could otherwise empty the
 * hash on a replica, which would drop the key and its deadline while this server kept both.
 */
final class FieldReaper {
    private static final KeyEvent HEXPIRED = new KeyEvent("hexpired", KeyEvent.Category.HASH);
    private static final Slice HDEL = Slice.of("HDEL");
    private static final int WORD_FRAME_BYTES = 16;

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

    /** Applies expiry to the fields of a key that has just been found. The key may go with them. */
    void onLookUp(Database database, Entry entry) {
        if (!hasDueFields(entry)) {
            return;
        }
        ExpiryPermissions rules = keyspace.rules();
        ExpiringFields fields = entry.value().expiringFields();
        if (rules.mayDelete() && !keyspace.isPinned(entry)) {
            reapBatch(database, entry);
        }
        if (entry.isAttached() && rules.mustDeleteHidden() && fields.areAllDueBefore(nowMs())) {
            database.emitAndRemove(entry, () -> {
                expiredFields.add(fields.size());
                listener.changed(database, entry.record().key(), HEXPIRED);
                listener.changed(database, entry.record().key(), KeyEvent.DEL);
            });
        }
    }

    /** Deletes every expired field of a hash that a write has open. */
    void reapAll(Database database, Entry entry) {
        while (hasDueFields(entry)) {
            reap(database, entry, nextBatch(entry));
        }
    }

    /** Deletes these fields, or none of them if the stream has no room. The key stays, even if it is left empty. */
    void reap(Database database, Entry entry, List<Slice> names) {
        keyspace.beforeChange(entry);
        emitHdel(database, entry.record().key(), names);
        ExpiringFields fields = entry.value().expiringFields();
        for (int i = 0; i < names.size(); i++) {
            fields.remove(names.get(i));
        }
        expiredFields.add(names.size());
        listener.changed(database, entry.record().key(), HEXPIRED);
    }

    private void reapBatch(Database database, Entry entry) {
        try {
            reap(database, entry, nextBatch(entry));
            if (entry.value().isSpent()) {
                listener.changed(database, entry.record().key(), KeyEvent.DEL);
            }
        } finally {
            if (entry.value().isSpent()) {
                database.remove(entry);
            }
        }
    }

    private List<Slice> nextBatch(Entry entry) {
        return entry.value().expiringFields().dueBefore(nowMs(), fieldsPerBatch);
    }

    private void emitHdel(Database database, Slice key, List<Slice> names) {
        long bytes = Database.EFFECT_FRAME_BYTES + key.length();
        for (Slice name : names) {
            bytes += name.length() + WORD_FRAME_BYTES;
        }
        EffectStream effects = keyspace.effects();
        effects.reserve(bytes);
        effects.beginUnit();
        Effect hdel = effects.add(database.index()).word(HDEL).word(key);
        for (int i = 0; i < names.size(); i++) {
            hdel.word(names.get(i));
        }
        effects.endUnit();
    }

    private boolean hasDueFields(Entry entry) {
        long dueMs = entry.table().fieldsDueMs(entry.record());
        return dueMs != Database.NO_DEADLINE && nowMs() > dueMs;
    }

    private long nowMs() {
        return keyspace.clock().nowMs();
    }
}

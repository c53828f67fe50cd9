package dev.ebb.keyspace;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.effects.EffectStream;
import java.util.List;

/**
 * Takes keys and expired fields out of the data.
 *
 * <p>A deletion that no command asked for enters the effect stream here and nowhere else. Room for the effect is taken
 * first, and nothing that fails afterwards keeps the data. So the stream has the DEL exactly if the key is gone.
 */
final class Deleter {
    // These arrays are shared. One for each key would be garbage, and each garbage collection during a mass expiry adds
    // a millisecond to clients' waits.
    private static final KeyEvent[] ON_EXPIRY = {KeyEvent.EXPIRED};
    private static final KeyEvent[] ON_EVICTION = {KeyEvent.EVICTED};

    private static final Slice DEL = Slice.of("DEL");

    /** Room for an effect's name and framing, and for a SELECT, a MULTI and an EXEC around it. */
    private static final long EFFECT_FRAME_BYTES = 128;

    private static final long WORD_FRAME_BYTES = 16;

    private final EffectStream effects;
    private final ChangeListener listener;
    private final ChangeGuard snapshot;
    private final Reclaimer reclaimer;
    private final ExpiryStreams streams;
    private final AccessStamps stamps;
    private final Counter expiredKeys;
    private final Counter expiredFields;
    private final Counter evictedKeys;

    Deleter(
            EffectStream effects,
            ChangeListener listener,
            ChangeGuard snapshot,
            Reclaimer reclaimer,
            ExpiryStreams streams,
            AccessStamps stamps,
            Statistics statistics) {
        this.effects = effects;
        this.listener = listener;
        this.snapshot = snapshot;
        this.reclaimer = reclaimer;
        this.streams = streams;
        this.stamps = stamps;
        expiredKeys = statistics.counter("expired_keys");
        expiredFields = statistics.counter("expired_subkeys");
        evictedKeys = statistics.counter("evicted_keys");
    }

    /** Takes a key out of its table and tells nobody. A big value that the snapshot still needs is handed to it. */
    void remove(Entry entry) {
        boolean pinned = snapshot.pins(entry);
        if (!pinned) {
            snapshot.beforeChange(entry);
        }
        stamps.noteRemoval(entry);
        entry.table().unlink(entry.record());
        try {
            if (pinned) {
                Entry deleted = reclaimer.takeOver(entry);
                snapshot.adopt(deleted, () -> reclaimer.disposeLater(deleted));
            } else {
                reclaimer.dispose(entry);
            }
        } finally {
            entry.detach();
        }
    }

    /** Deletes a key that is past its deadline, in one unit with the entry that its rule may ask for. */
    void expire(Entry entry) {
        Slice stream = streams.streamOf(entry.record().key());
        if (stream == null) {
            emitAndRemove(entry, expiredKeys, 1, ON_EXPIRY);
            return;
        }
        Database database = entry.database();
        effects.beginUnit();
        try {
            List<KeyEvent> events = streams.write(
                    entry, EFFECT_FRAME_BYTES + entry.record().key().length());
            emitAndRemove(entry, expiredKeys, 1, ON_EXPIRY);
            events.forEach(event -> listener.changed(database, stream, event));
        } finally {
            effects.endUnit();
        }
    }

    /**
     * Like {@link #expire}, but it leaves the key for later if its {@code expired-to} stream is pinned by a snapshot,
     * which would have to save that stream in one go.
     */
    void expireUnlessThatStalls(Entry entry) {
        if (!streams.mustWaitToExpire(entry.database(), entry.record().key())) {
            expire(entry);
        }
    }

    void evict(Entry entry) {
        emitAndRemove(entry, evictedKeys, 1, ON_EVICTION);
    }

    /** Deletes a collection whose fields have all expired. */
    void expireAllFields(Entry entry) {
        ExpiringFields fields = entry.value().expiringFields();
        emitAndRemove(entry, expiredFields, fields.size(), new KeyEvent[] {
            fields.removal().event(), KeyEvent.DEL
        });
    }

    /** Deletes these fields, and the key if they were its last. */
    void expireFields(Entry entry, List<Slice> names) {
        try {
            expireFieldsOfOpenKey(entry, names);
            if (entry.value().isSpent()) {
                listener.changed(entry.database(), entry.record().key(), KeyEvent.DEL);
            }
        } finally {
            if (entry.value().isSpent()) {
                remove(entry);
            }
        }
    }

    /** Deletes these fields of a collection that a command is using, so the key stays even if it is left empty. */
    void expireFieldsOfOpenKey(Entry entry, List<Slice> names) {
        snapshot.beforeChange(entry);
        ExpiringFields fields = entry.value().expiringFields();
        emit(fields.removal().command(), entry, names);
        for (int i = 0; i < names.size(); i++) {
            fields.remove(names.get(i));
        }
        expiredFields.add(names.size());
        listener.changed(
                entry.database(), entry.record().key(), fields.removal().event());
    }

    private void emitAndRemove(Entry entry, Counter counter, long count, KeyEvent[] events) {
        emit(DEL, entry, List.of());
        try {
            counter.add(count);
            for (KeyEvent event : events) {
                listener.changed(entry.database(), entry.record().key(), event);
            }
        } finally {
            remove(entry);
        }
    }

    private void emit(Slice command, Entry entry, List<Slice> fields) {
        long bytes = EFFECT_FRAME_BYTES + entry.record().key().length();
        for (int i = 0; i < fields.size(); i++) {
            bytes += WORD_FRAME_BYTES + fields.get(i).length();
        }
        effects.reserve(bytes);
        effects.beginUnit();
        try {
            Effect effect = effects.add(entry.database().index())
                    .word(command)
                    .word(entry.record().key());
            for (int i = 0; i < fields.size(); i++) {
                effect.word(fields.get(i));
            }
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            effects.abandonLastEffect();
            throw e;
        } finally {
            effects.endUnit();
        }
    }
}

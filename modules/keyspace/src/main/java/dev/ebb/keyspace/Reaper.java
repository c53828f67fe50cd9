package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.store.LocalDeadlines;
import java.util.List;

/**
 * Deletes the keys that active expiry and eviction have chosen. No command has looked those up, so each is opened here,
 * in a scope of its own.
 */
public final class Reaper {
    private final Scopes scopes;
    private final LazyExpiry expiry;
    private final ExpiryStreams expiryStreams;
    private final Deleter deleter;
    private final Reclaimer reclaimer;
    private final ChangeGuard snapshot;

    Reaper(
            Scopes scopes,
            LazyExpiry expiry,
            ExpiryStreams expiryStreams,
            Deleter deleter,
            Reclaimer reclaimer,
            ChangeGuard snapshot) {
        this.scopes = scopes;
        this.expiry = expiry;
        this.expiryStreams = expiryStreams;
        this.deleter = deleter;
        this.reclaimer = reclaimer;
        this.snapshot = snapshot;
    }

    /** Applies expiry to a record as a look-up would, and returns whether a look-up would find it. */
    public boolean expireIfDue(Database database, long ref) {
        try (Scope scope = scopes.open(false)) {
            return expiry.live(database.open(ref)) != null;
        }
    }

    /**
     * On a writable replica, deletes the key or field that a note of {@link LocalDeadlines} names, if it is due. The
     * note is dropped if it is due or stale.
     *
     * @return false if that has to wait for a snapshot
     */
    public boolean expireIfDue(Database database, LocalDeadlines.Note note, long nowMs) {
        try (Scope scope = scopes.open(false)) {
            Entry entry = database.stored(note.key());
            Slice field = note.field();
            if (entry != null && entry.deadlineMs(field) == note.deadlineMs()) {
                if (note.deadlineMs() >= nowMs) {
                    return true;
                } else if (field == null) {
                    deleter.expire(entry);
                } else if (database.mustWaitForSnapshot(note.key())) {
                    return false;
                } else {
                    deleter.expireFields(entry, List.of(field));
                }
            }
            database.table().localDeadlines().remove(note.key(), field, note.deadlineMs());
            return true;
        }
    }

    /** Drops the notes of the deadlines that a replica's own clients have set. The deadlines stay. */
    public void forgetLocalDeadlines(Database database) {
        reclaimer.disposeLocalDeadlines(database.table());
    }

    /** Deletes a record that eviction has chosen, unless a snapshot still needs it, so that nothing would be freed. */
    public boolean evict(Database database, long ref) {
        try (Scope scope = scopes.open(false)) {
            Entry entry = database.open(ref);
            if (expiryStreams.isOwedEntryFor(entry)) {
                deleter.expireUnlessThatStalls(entry);
                return !entry.isAttached();
            }
            if (snapshot.pins(entry)) {
                return false;
            }
            deleter.evict(entry);
            return true;
        }
    }
}

package dev.ebb.keyspace;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.slots.SlotAccess;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.LocalDeadlines;
import dev.ebb.keyspace.store.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies expiry to the keys that look-ups find, and to their fields: those of a hash, or the members of a set or a sorted set.
 *
 * <p>What has expired is deleted where that is allowed, and otherwise hidden or, on a replica, served. A look-up
 * deletes only one batch of a key's fields, so that a million that expire together stall nobody, and the value hides
 * the rest.
 *
 * <p>Invariant: nothing is merely hidden from a write. A replay of the write hides nothing, so whatever the write takes
 * for gone is deleted first, and the deletion precedes it in the stream. For the same reason a write never starts on a
 * value whose fields have all expired: deleting them would empty it on a replica, which would drop the key and its
 * deadline while this server kept both.
 */
final class LazyExpiry {
    private final Clock clock;
    private final ExpiryPermissions permissions;
    private final SlotAccess slots;
    private final ChangeGuard snapshot;
    private final Deleter deleter;

    /** Bounds both a look-up's delay and the length of one HDEL, SREM or ZREM. */
    private final int fieldsPerBatch;

    LazyExpiry(
            Clock clock,
            ExpiryPermissions permissions,
            SlotAccess slots,
            ChangeGuard snapshot,
            Deleter deleter,
            Directives directives) {
        this.clock = clock;
        this.permissions = permissions;
        this.slots = slots;
        this.snapshot = snapshot;
        this.deleter = deleter;
        fieldsPerBatch = directives.threshold("reaped-fields-per-batch", 1, 128);
    }

    /** The entry, unless it is to count as gone. */
    @Nullable
    Entry live(@Nullable Entry entry) {
        if (entry == null || (entry.record().isExpiredAt(clock.nowMs()) && !survives(entry))) {
            return null;
        }
        return entry.isLinked() ? withLiveFields(entry) : entry;
    }

    /** Like {@link #live}, but if the stream has no room for a deletion, a read goes on with the data hidden. */
    @Nullable
    Entry liveOrHidden(@Nullable Entry entry) {
        if (entry == null) {
            return null;
        }
        try {
            return live(entry);
        } catch (MemoryExhaustedException e) {
            if (permissions.mustDeleteHidden() || !entry.isAttached()) {
                throw e;
            }
            return entry.record().isExpiredAt(clock.nowMs()) || hidesEveryMember(entry) ? null : entry;
        }
    }

    /** Deletes an expired field that a write has met. */
    void expireField(Entry entry, Slice name) {
        deleter.expireFieldsOfOpenKey(entry, List.of(name));
    }

    /** Deletes every expired field of a value that a write is about to read as a whole. */
    void expireAllFields(Entry entry) {
        while (hasDueFields(entry)) {
            deleter.expireFieldsOfOpenKey(entry, nextBatch(entry));
        }
    }

    /** Deletes up to so many due fields, in whole batches, if a read may do that now. Some field must be alive. */
    void expireMoreFields(Entry entry, long count) {
        if (!permissions.mayDelete() || snapshot.pins(entry) || isFrozen(entry)) {
            return;
        }
        try {
            for (long left = count; left >= fieldsPerBatch; left -= fieldsPerBatch) {
                deleter.expireFieldsOfOpenKey(entry, nextBatch(entry));
            }
        } catch (MemoryExhaustedException ignored) {
            // The stream has no room for the deletion, so the read goes on with the fields hidden.
        }
    }

    /** Is told of a deadline before it is set, to keep a replica's {@link LocalDeadlines} up to date. */
    void noteDeadline(Table table, Slice key, @Nullable Slice field, long deadlineMs) {
        if (deadlineMs < 0 || !permissions.isReplica()) {
            return;
        }
        if (permissions.isApplying()) {
            table.localDeadlines().remove(key, field, deadlineMs);
        } else {
            table.localDeadlines().add(key, field, deadlineMs);
        }
    }

    /** Is told of a value that is about to get a new name, with all its deadlines. */
    void noteDeadlines(Table table, Slice key, Entry source) {
        noteDeadline(table, key, null, source.record().deadlineMs());
        boolean mayMatter = permissions.isReplica()
                && !(permissions.isApplying() && table.localDeadlines().isEmpty());
        if (mayMatter && source.table().fieldsDueMs(source.record()) != Database.NO_DEADLINE) {
            source.value()
                    .expiringFields()
                    .forEachDeadline((field, deadlineMs) -> noteDeadline(table, key, field, deadlineMs));
        }
    }

    /**
     * The rest of {@link #live}, for a value that may have fields with deadlines. Every look-up passes through that
     * method, which has to stay small enough for the JIT compiler to inline it.
     */
    private @Nullable Entry withLiveFields(Entry entry) {
        // A later look-up in the same scope must leave alone what the first one returned.
        boolean isFirst = entry.takeFirstLookUp();
        if (!hasDueFields(entry)) {
            return entry;
        }
        entry.value().expiringFields().forgetHidden();
        if (isFirst && !isFrozen(entry)) {
            expireSomeFields(entry);
            if (entry.isAttached() && hasDueFields(entry)) {
                permissions.noteOverdue(clock.nowMs() - entry.table().fieldsDueMs(entry.record()));
            }
        }
        return entry.isAttached() && !hidesEveryMember(entry) ? entry : null;
    }

    /** Deals with a key that is past its deadline, and returns whether it is served all the same. */
    private boolean survives(Entry entry) {
        if (isFrozen(entry)) {
            return !permissions.hidesExpired();
        }
        if (permissions.mustDeleteHidden() || mayDeleteAsLocal(entry)) {
            deleter.expire(entry);
            return false;
        }
        if (permissions.mayDelete()) {
            deleter.expireUnlessThatStalls(entry);
            return false;
        }
        permissions.noteOverdue(clock.nowMs() - entry.record().deadlineMs());
        return !permissions.hidesExpired();
    }

    /** To a read, a set or a sorted set with no live member is gone. A hash still exists then, as it does in Redis. */
    private boolean hidesEveryMember(Entry entry) {
        return entry.record().holds(Extension.MEMBER_DEADLINES)
                && entry.value().expiringFields().areAllDueBefore(entry.hiddenFromReadBeforeMs());
    }

    /** No client's write can name a frozen key, so leaving what has expired in it keeps the invariant. */
    private boolean isFrozen(Entry entry) {
        return slots.isFrozen(entry.record().key());
    }

    private boolean mayDeleteAsLocal(Entry entry) {
        KeyRecord record = entry.record();
        return permissions.mayDeleteLocal()
                && entry.table().localDeadlines().contains(record.key(), null, record.deadlineMs());
    }

    private void expireSomeFields(Entry entry) {
        List<Slice> batch = snapshot.pins(entry) ? List.of() : deletableFields(entry);
        if (!batch.isEmpty()) {
            deleter.expireFields(entry, batch);
        }
        if (entry.isAttached()
                && permissions.mustDeleteHidden()
                && entry.value().expiringFields().areAllDueBefore(clock.nowMs())) {
            deleter.expireAllFields(entry);
        }
    }

    private List<Slice> deletableFields(Entry entry) {
        if (permissions.mayDelete()) {
            return nextBatch(entry);
        }
        LocalDeadlines local = entry.table().localDeadlines();
        if (!permissions.mayDeleteLocal() || local.isEmpty()) {
            return List.of();
        }
        ExpiringFields fields = entry.value().expiringFields();
        return nextBatch(entry).stream()
                .filter(name -> local.contains(entry.record().key(), name, fields.deadlineMs(name)))
                .toList();
    }

    private List<Slice> nextBatch(Entry entry) {
        return entry.value().expiringFields().dueBefore(clock.nowMs(), fieldsPerBatch);
    }

    private boolean hasDueFields(Entry entry) {
        long dueMs = entry.table().fieldsDueMs(entry.record());
        return dueMs != Database.NO_DEADLINE && clock.nowMs() > dueMs;
    }
}

package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.rules.KeyRuleList;
import dev.ebb.keyspace.store.DeadlineFloor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The streams that {@code expired-to} names, and when an expiry may add to them.
 *
 * <p>Such an expiry changes a second key, in the middle of whatever has met the first. Three things keep that safe:
 *
 * <ul>
 *   <li>A command's keys expire before its handler starts. A replay has the entries before the command, so the handler
 *       must not see or change the stream without them, as {@code DEL stream key} would. The keys that a command does
 *       not name can expire later: those that it only reads, and the target of a MOVE or COPY in another database.
 *   <li>A stream that is past its own deadline is replaced, which frees its record. So whoever holds a batch of
 *       references has such streams expire first.
 *   <li>While a snapshot pins the stream, the key is only hidden, and a write that names it waits.
 * </ul>
 */
public final class ExpiryStreams {
    private final Directive<KeyRuleList> rules;
    private final Clock clock;
    private final DeadlineFloor floor;
    private final ExpiryPermissions permissions;
    private final Scopes scopes;
    private final Changes changes;
    private final RunningSnapshot snapshot;
    private @Nullable ExpiryWriter writer;

    ExpiryStreams(
            Directive<KeyRuleList> rules,
            ValueContext values,
            Scopes scopes,
            Changes changes,
            RunningSnapshot snapshot) {
        this.rules = rules;
        this.scopes = scopes;
        this.changes = changes;
        this.snapshot = snapshot;
        clock = values.clock;
        floor = values.floors.keys();
        permissions = values.permissions;
    }

    public void writeWith(ExpiryWriter installed) {
        writer = installed;
    }

    /** Whether some key may be past its deadline now, and have a stream. */
    public boolean mayBeOwedEntries() {
        return !rules.get().streams().isEmpty() && floor.timeMs() < clock.nowMs() && permissions.mayDelete();
    }

    /** Expires a key that a command names, if it is due and has a stream. */
    public void expireAhead(Database database, Slice key) {
        if (streamOf(key) != null) {
            try (Scope scope = scopes.open(false)) {
                database.expiry().liveOrHidden(overdue(database, key));
            }
        }
    }

    /** The stream that is to record this key's expiry. Only a primary has any. */
    @Nullable
    Slice streamOf(Slice key) {
        KeyRuleList inForce = rules.get();
        return inForce.streams().isEmpty() || permissions.isReplica() || permissions.isApplying()
                ? null
                : inForce.of(key).expiredTo();
    }

    /** Whether the key is past its deadline, and has a stream. */
    boolean isOwedEntryFor(Entry entry) {
        return entry.record().isExpiredAt(clock.nowMs())
                && streamOf(entry.record().key()) != null;
    }

    /** Whether a key's expiry should wait for a snapshot to save its big stream. The snapshot then saves that next. */
    public boolean mustWaitToExpire(Database database, Slice key) {
        Slice stream = snapshot.exists() ? streamOf(key) : null;
        return stream != null && database.mustWaitForSnapshot(stream);
    }

    /**
     * Expires whatever has a stream's name and is past its deadline. That comes before references to several records are
     * taken, so that expiring one of them frees no other.
     */
    public void expireOverdueStreams(Database database) {
        if (mayBeOwedEntries()) {
            for (Slice name : rules.get().streams()) {
                try (Scope scope = scopes.open(false)) {
                    database.expiry().live(overdue(database, name));
                }
            }
        }
    }

    /** See {@link ExpiryWriter#write}. */
    List<KeyEvent> write(Entry expired, long followingBytes) {
        long count = changes.count();
        try {
            return requireNonNull(writer, "nothing writes the entries of expired keys")
                    .write(
                            expired.database(),
                            expired.value(),
                            rules.get().of(expired.record().key()),
                            followingBytes);
        } finally {
            // Restore the count of changes. Otherwise the running command, even a read, would seem to have written the
            // entry, and would be put in the effect stream.
            changes.count(count - changes.count());
        }
    }

    private @Nullable Entry overdue(Database database, Slice key) {
        Entry entry = database.stored(key);
        return entry != null && entry.record().isExpiredAt(clock.nowMs()) ? entry : null;
    }
}

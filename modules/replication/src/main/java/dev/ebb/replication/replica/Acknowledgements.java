package dev.ebb.replication.replica;

import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.replication.history.ReplicationHistory;
import dev.ebb.replication.link.Link;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * What a replica tells its primary over one link: the offset that it has applied, and the one that its AOF has synced.
 *
 * <p>The AOF counts this server's own effects, which are not the primary's bytes. So each turn leaves a mark that pairs
 * the two counts, and an offset is synced once the AOF has passed its mark.
 */
final class Acknowledgements {
    private static final int MAX_MARKS = 4096;
    private static final long NONE = -1;

    private record Mark(long effectPosition, long offset) {}

    private final Deque<Mark> unsynced = new ArrayDeque<>();
    private final Link link;
    private final ReplicationHistory history;
    private final EffectStream effects;
    private final LongSupplier syncedPosition;
    private long syncedOffset = NONE;
    private long askedOffset = NONE;

    /** @param syncedPosition how much of the effect stream the AOF has synced, or negative without a whole AOF */
    Acknowledgements(Link link, ReplicationHistory history, EffectStream effects, LongSupplier syncedPosition) {
        this.link = link;
        this.history = history;
        this.effects = effects;
        this.syncedPosition = syncedPosition;
    }

    void send() {
        followAof();
        write();
    }

    /** Answers GETACK: now, and again as soon as what has been applied is synced, since a WAITAOF may be waiting. */
    void answer() {
        askedOffset = history.offset();
        send();
    }

    /** Runs every turn while the link is up. */
    void advance() {
        long before = syncedOffset;
        followAof();
        if (before < askedOffset && syncedOffset > before) {
            write();
        }
    }

    private void followAof() {
        long synced = syncedPosition.getAsLong();
        if (synced < 0) {
            unsynced.clear();
            syncedOffset = NONE;
            return;
        }
        Mark last = unsynced.peekLast();
        if (last != null && (last.effectPosition == effects.position() || unsynced.size() == MAX_MARKS)) {
            unsynced.removeLast();
        }
        unsynced.add(new Mark(effects.position(), history.offset()));
        while (!unsynced.isEmpty() && unsynced.element().effectPosition <= synced) {
            syncedOffset = unsynced.remove().offset;
        }
    }

    /** A primary that does not read gets no more, so these cannot pile up. */
    private void write() {
        if (link.hasRoom()) {
            String applied = Long.toString(history.offset());
            Lines.send(
                    link,
                    syncedOffset == NONE
                            ? List.of("REPLCONF", "ACK", applied)
                            : List.of("REPLCONF", "ACK", applied, "FACK", Long.toString(syncedOffset)));
        }
    }
}

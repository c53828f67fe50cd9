package dev.ebb.keyspace.streams;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Entry;
import java.util.stream.Stream;

/**
 * A view of one consumer of a group.
 *
 * <pre>
 * fields  | time last seen | time last active | the ids that it holds |
 * </pre>
 */
public final class GroupConsumer {
    public static final long NEVER = -1;

    private static final int SEEN_MS = 0;
    private static final int ACTIVE_MS = 8;
    private static final int HELD = 16;
    static final int FIELD_BYTES = HELD + IdMap.HEADER_BYTES;

    private final Entry entry;
    private final ConsumerGroup group;
    private final long block;
    private final IdMap held;

    GroupConsumer(Entry entry, ConsumerGroup group, long block) {
        this.entry = entry;
        this.group = group;
        this.block = block;
        held = new IdMap(entry, 0).open(block, HELD);
    }

    public Slice name() {
        return group.consumerName(block);
    }

    /** When it last tried to read or claim. */
    public long seenMs() {
        return entry.memory().getLong(block, SEEN_MS);
    }

    /** When it was last given an entry to acknowledge, or {@link #NEVER}. */
    public long activeMs() {
        return entry.memory().getLong(block, ACTIVE_MS);
    }

    public void seenAt(long timeMs) {
        entry.beginChange();
        entry.memory().putLong(block, SEEN_MS, timeMs);
    }

    public void activeAt(long timeMs) {
        entry.beginChange();
        entry.memory().putLong(block, ACTIVE_MS, timeMs);
    }

    public long pendingCount() {
        return held.size();
    }

    /** Its pending entries from an id on, in order. Those that have been passed may change meanwhile. */
    public Stream<PendingEntry> pendingFrom(StreamId id) {
        return group.pendingAmong(held, id);
    }

    /** The ids of all its pending entries, in order. */
    public Stream<StreamId> pendingIds() {
        return held.readFrom(StreamId.MIN, held::id);
    }

    long block() {
        return block;
    }

    IdMap held() {
        return held;
    }

    boolean relocateSome() {
        boolean done = held.relocateSome(slot -> true);
        if (done) {
            held.rewind();
        }
        return done;
    }
}

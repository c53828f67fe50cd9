package dev.ebb.commands.streams;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.streams.Trim;
import org.jspecify.annotations.Nullable;

/** What removing an entry does about the groups that still need it, in the words of Redis 8. */
enum References {
    /** It stays pending. */
    KEEPREF,
    /** It stops being pending. */
    DELREF,
    /** It is not removed until every group has read and acknowledged it. */
    ACKED;

    static @Nullable References named(Slice word) {
        if (word.is("keepref")) {
            return KEEPREF;
        }
        if (word.is("delref")) {
            return DELREF;
        }
        return word.is("acked") ? ACKED : null;
    }

    /** Does its part before an entry is removed, and returns whether it may be. */
    private boolean release(StreamValue stream, StreamId id) {
        if (this == DELREF) {
            stream.groups().forEach(group -> group.acknowledge(id));
        }
        return this != ACKED
                || stream.groups()
                        .noneMatch(group -> group.lastDeliveredId().isBefore(id) || group.pending(id) != null);
    }

    /** Returns how many entries went. */
    long trim(StreamValue stream, Trim trim) {
        if (this == KEEPREF) {
            return stream.trim(trim);
        }
        long oldLength = stream.length();
        EntryCursor entries = stream.range(StreamId.MIN, StreamId.MAX);
        while (entries.next() && trim.removes(entries.id(), stream.length())) {
            StreamId id = entries.id();
            if (release(stream, id)) {
                stream.discard(id);
                entries = stream.range(id, StreamId.MAX);
            }
        }
        return oldLength - stream.length();
    }
}

package dev.ebb.commands.streams;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.streams.Trim;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Acknowledges and deletes entries for a command that only Redis 8 has. Each step is stated as an XACK or an XDEL, so that
 * any replica can follow. The command's key is its first argument.
 */
final class Removal {
    private final Call call;
    private final StreamValue stream;
    private boolean hasUnstatedGap;

    Removal(Call call, StreamValue stream) {
        this.call = call;
        this.stream = stream;
        call.noEffect();
    }

    /** Returns whether the entry was pending. */
    boolean acknowledge(ConsumerGroup group, StreamId id) {
        return acknowledge(call, call.word(1), group, id);
    }

    static boolean acknowledge(Call call, Slice key, ConsumerGroup group, StreamId id) {
        boolean wasPending = group.acknowledge(id);
        if (wasPending) {
            call.effect("XACK").word(key).word(group.name()).word(id.toString());
        }
        return wasPending;
    }

    /** Does what has to come before an entry is removed, and returns whether it may be. */
    boolean prepare(StreamId id, References references) {
        if (references == References.DELREF) {
            stream.groups().forEach(group -> acknowledge(group, id));
        }
        return references != References.ACKED
                || stream.groups()
                        .noneMatch(group -> group.lastDeliveredId().isBefore(id) || group.pending(id) != null);
    }

    /** The entries must be there. */
    void delete(Collection<StreamId> ids) {
        if (!ids.isEmpty()) {
            ids.forEach(stream::delete);
            Effect effect = call.effect("XDEL").word(call.word(1));
            ids.forEach(id -> effect.word(id.toString()));
        }
    }

    /** Whether a replayed trim has taken an entry from the middle as Redis does, which no older command can state. */
    boolean hasUnstatedGap() {
        return hasUnstatedGap;
    }

    /** Trims the stream, and returns how many entries went. It leaves it to the caller to state the removal of the oldest. */
    long trim(Trim trim, References references) {
        long oldLength = stream.length();
        List<StreamId> behindKept = new ArrayList<>();
        boolean hasKept = false;
        long leftInChunk = 0;
        EntryCursor entries = stream.range(StreamId.MIN, StreamId.MAX);
        while (entries.next() && trim.removes(entries.id(), stream.length() - behindKept.size())) {
            if (leftInChunk == 0) {
                leftInChunk = entries.chunkLength();
                if (oldLength - stream.length() + behindKept.size() + leftInChunk > trim.limit()) {
                    break;
                }
            }
            leftInChunk--;
            StreamId id = entries.id();
            if (!prepare(id, references)) {
                hasKept = true;
            } else if (hasKept && !call.keyspace().rules().isApplying()) {
                // Only XDEL takes an entry from the middle of an older server's stream, and it notes the gap.
                behindKept.add(id);
            } else {
                hasUnstatedGap |= hasKept;
                stream.discard(id);
                entries = stream.range(id, StreamId.MAX);
            }
        }
        delete(behindKept);
        return oldLength - stream.length();
    }
}

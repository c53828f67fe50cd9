package dev.ebb.tools.diff;

import dev.ebb.keyspace.Database;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a key holds, in a few bytes that do not depend on its encoding.
 *
 * <p>The two sides are read at different times, and each deletes expired data when it sees fit. So the members that have
 * a deadline are hashed apart from the others, and {@link #asOf} can take both sides to the same moment afterwards.
 *
 * @param lasting the hash of the contents that have no deadline of their own, or {@link Hash128#ZERO} if there are none
 * @param expiring the other contents, in the order of their deadlines
 * @param stream null for any other type
 */
record Fingerprint(
        int type,
        long deadlineMs,
        Hash128 lasting,
        List<Expiring> expiring,
        @Nullable StreamState stream) {
    /** All the members that share one deadline. */
    record Expiring(long deadlineMs, Hash128 members) {}

    /** What a stream has beside its entries. */
    record StreamState(Hash128 lastId, Hash128 groups, Hash128 consumers, Hash128 deliveryCounts) {}

    static Fingerprint read(DataInput input) throws IOException {
        int type = input.readByte();
        long deadlineMs = input.readLong();
        Hash128 lasting = Hash128.read(input);
        List<Expiring> expiring = new ArrayList<>();
        for (int left = input.readInt(); left > 0; left--) {
            expiring.add(new Expiring(input.readLong(), Hash128.read(input)));
        }
        StreamState stream = input.readBoolean()
                ? new StreamState(Hash128.read(input), Hash128.read(input), Hash128.read(input), Hash128.read(input))
                : null;
        return new Fingerprint(type, deadlineMs, lasting, List.copyOf(expiring), stream);
    }

    void write(DataOutput output) throws IOException {
        output.writeByte(type);
        output.writeLong(deadlineMs);
        lasting.write(output);
        output.writeInt(expiring.size());
        for (Expiring part : expiring) {
            output.writeLong(part.deadlineMs);
            part.members.write(output);
        }
        output.writeBoolean(stream != null);
        if (stream != null) {
            for (Hash128 hash : List.of(stream.lastId, stream.groups, stream.consumers, stream.deliveryCounts)) {
                hash.write(output);
            }
        }
    }

    /** What is left at that time, or null if the key or all of its members have expired. */
    @Nullable
    Fingerprint asOf(long nowMs) {
        if (deadlineMs != Database.NO_DEADLINE && deadlineMs <= nowMs) {
            return null;
        }
        if (expiring.isEmpty() || expiring.get(0).deadlineMs > nowMs) {
            return this;
        }
        List<Expiring> left =
                expiring.stream().filter(part -> part.deadlineMs > nowMs).toList();
        return left.isEmpty() && lasting.equals(Hash128.ZERO)
                ? null
                : new Fingerprint(type, deadlineMs, lasting, left, stream);
    }

    /** The result is empty if, and only if, the two are equal. */
    Set<Mismatch> mismatchesWith(Fingerprint other) {
        Set<Mismatch> found = EnumSet.noneOf(Mismatch.class);
        if (type != other.type) {
            found.add(Mismatch.TYPE);
        } else if (!contents().equals(other.contents())) {
            found.add(Mismatch.VALUE);
        } else if (!expiring.equals(other.expiring)) {
            found.add(Mismatch.MEMBER_DEADLINES);
        }
        if (deadlineMs != other.deadlineMs) {
            found.add(Mismatch.DEADLINE);
        }
        if (stream != null && other.stream != null) {
            addMismatches(stream, other.stream, found);
        }
        return found;
    }

    private static void addMismatches(StreamState a, StreamState b, Set<Mismatch> found) {
        if (!a.lastId.equals(b.lastId)) {
            found.add(Mismatch.LAST_ID);
        }
        if (!a.groups.equals(b.groups)) {
            found.add(Mismatch.CONSUMER_GROUPS);
            return;
        }
        if (!a.consumers.equals(b.consumers)) {
            found.add(Mismatch.IDLE_CONSUMERS);
        }
        if (!a.deliveryCounts.equals(b.deliveryCounts)) {
            found.add(Mismatch.DELIVERY_COUNTS);
        }
    }

    private Hash128 contents() {
        return expiring.stream().map(Expiring::members).reduce(lasting, Hash128::plus);
    }
}

package dev.ebb.tools.diff;

import dev.ebb.commands.hyperloglog.Sketches;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.lists.ListValue;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Takes the {@link Fingerprint} of one value after another. */
final class Fingerprinter {
    private final Hasher hasher = new Hasher();
    private final Sketches sketches = new Sketches();
    private final SortedMap<Long, Hash128> expiring = new TreeMap<>();
    private Hash128 lasting = Hash128.ZERO;

    Fingerprint of(Value value) {
        lasting = Hash128.ZERO;
        expiring.clear();
        hashContents(value);
        List<Fingerprint.Expiring> parts = expiring.isEmpty()
                ? List.of()
                : expiring.entrySet().stream()
                        .map(part -> new Fingerprint.Expiring(part.getKey(), part.getValue()))
                        .toList();
        return new Fingerprint(
                value.type().id(),
                value.deadlineMs(),
                lasting,
                parts,
                value instanceof StreamValue stream ? stateOf(stream) : null);
    }

    private void hashContents(Value value) {
        if (value instanceof StringValue string) {
            lasting = hasher.add(sketches.normalize(string.bytes())).finish();
        } else if (value instanceof ListValue list) {
            list.forEach(hasher::add);
            lasting = hasher.finish();
        } else if (value instanceof SetValue set) {
            set.forEachStored(name -> addMember(hasher.add(name).finish(), set.storedDeadlineMs(name)));
        } else if (value instanceof SortedSetValue sortedSet) {
            sortedSet.visitStored(0, (name, score) -> {
                Hash128 member =
                        hasher.add(name).add(Double.doubleToLongBits(score)).finish();
                addMember(member, sortedSet.storedDeadlineMs(name));
                return true;
            });
        } else if (value instanceof HashValue hash) {
            hash.forEachStored((name, contents, deadlineMs) ->
                    addMember(hasher.add(name).add(contents).finish(), deadlineMs));
        } else {
            lasting = entriesOf((StreamValue) value);
        }
    }

    private void addMember(Hash128 member, long deadlineMs) {
        if (deadlineMs == Database.NO_DEADLINE) {
            lasting = lasting.plus(member);
        } else {
            expiring.merge(deadlineMs, member, Hash128::plus);
        }
    }

    private Hash128 entriesOf(StreamValue stream) {
        EntryCursor entries = stream.range(StreamId.MIN, StreamId.MAX);
        while (entries.next()) {
            hasher.add(entries.id()).add(entries.wordCount());
            for (int i = 0; i < entries.wordCount(); i++) {
                hasher.add(entries.nextWord());
            }
        }
        return hasher.finish();
    }

    /** Times of delivery and of activity are left out, since a replica takes some of them from its own clock. */
    private Fingerprint.StreamState stateOf(StreamValue stream) {
        return new Fingerprint.StreamState(
                hasher.add(stream.lastId()).finish(),
                sum(stream.groups(), this::progressOf),
                sum(stream.groups(), this::consumersOf),
                sum(stream.groups(), this::deliveryCountsOf));
    }

    private Hash128 progressOf(ConsumerGroup group) {
        hasher.add(group.name()).add(group.lastDeliveredId());
        group.pendingFrom(StreamId.MIN)
                .forEach(pending -> hasher.add(pending.id())
                        .add(pending.isReleased() ? 1 : 0)
                        .add(group.ownerName(pending)));
        return hasher.finish();
    }

    private Hash128 consumersOf(ConsumerGroup group) {
        return sum(
                group.consumers(),
                consumer -> hasher.add(group.name()).add(consumer.name()).finish());
    }

    private Hash128 deliveryCountsOf(ConsumerGroup group) {
        hasher.add(group.name());
        group.pendingFrom(StreamId.MIN).forEach(pending -> hasher.add(pending.deliveries()));
        return hasher.finish();
    }

    private static <T> Hash128 sum(Stream<T> items, Function<T, Hash128> hash) {
        return items.map(hash).reduce(Hash128.ZERO, Hash128::plus);
    }
}

package dev.ebb.sharding.parts;

import static java.util.Objects.requireNonNull;

import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.GroupConsumer;
import dev.ebb.keyspace.streams.PendingEntry;
import dev.ebb.keyspace.streams.Producer;
import dev.ebb.keyspace.streams.Producers;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.rdb.codec.Steps;

/** Walks all that a stream holds, and writes it one {@link StreamItem} at a time. */
final class StreamItems {
    private final Steps<PartWriter> steps = new Steps<>();
    private final StreamValue stream;

    StreamItems(StreamValue stream) {
        this.stream = stream;
        EntryCursor entries = stream.range(StreamId.MIN, StreamId.MAX);
        steps.pushOnce(this::writeCounts);
        steps.pushEach(stream.producers().all(), (producer, parts) -> beginProducer(producer));
        steps.pushOnce(this::writeWindow);
        steps.pushEach(stream.groups(), this::beginGroup);
        steps.pushOnce(this::writeHistory);
        steps.push(entries::next, parts -> writeEntry(entries, parts));
    }

    /** Writes one item at most, and returns whether more may follow. */
    boolean writeNext(PartWriter parts) {
        steps.takeOne(parts);
        return !steps.isEmpty();
    }

    private static void writeEntry(EntryCursor entry, PartWriter parts) {
        parts.item(StreamItem.ENTRY).word(entry.id()).word(entry.wordCount());
        for (int left = entry.wordCount(); left > 0; left--) {
            parts.word(entry.nextWord());
        }
    }

    private void writeHistory(PartWriter parts) {
        parts.item(StreamItem.HISTORY)
                .word(stream.lastId())
                .word(stream.entriesAdded())
                .word(stream.maxDeletedId());
    }

    private void beginGroup(ConsumerGroup group, PartWriter parts) {
        parts.item(StreamItem.GROUP)
                .word(group.name())
                .word(group.lastDeliveredId())
                .word(group.entriesRead());
        steps.pushEach(group.releasedIds(), (id, later) -> writeReleased(group, id, later));
        steps.pushEach(group.pendingFrom(StreamId.MIN), (pending, later) -> writeIfHeld(group, pending, later));
        steps.pushEach(group.consumers(), (consumer, later) -> writeConsumer(group, consumer, later));
    }

    private static void writeConsumer(ConsumerGroup group, GroupConsumer consumer, PartWriter parts) {
        parts.item(StreamItem.CONSUMER).word(group.name()).word(consumer.name());
        parts.word(consumer.seenMs()).word(consumer.activeMs());
    }

    private static void writeIfHeld(ConsumerGroup group, PendingEntry pending, PartWriter parts) {
        if (!pending.isReleased()) {
            parts.item(StreamItem.PENDING).word(group.name()).word(group.ownerName(pending));
            parts.word(pending.id()).word(pending.deliveredMs()).word(pending.deliveries());
        }
    }

    private static void writeReleased(ConsumerGroup group, StreamId id, PartWriter parts) {
        long deliveries = requireNonNull(group.pending(id)).deliveries();
        parts.item(StreamItem.RELEASED).word(group.name()).word(id).word(deliveries);
    }

    private void writeWindow(PartWriter parts) {
        Producers producers = stream.producers();
        parts.item(StreamItem.WINDOW)
                .word(producers.window().seconds())
                .word(producers.window().maxIds());
        parts.word(stream.holds(Extension.IDEMPOTENT_STREAMS) ? 1 : 0);
    }

    private void beginProducer(Producer producer) {
        steps.pushEach(
                producer.messages(),
                (message, parts) -> parts.item(StreamItem.MESSAGE)
                        .word(producer.name())
                        .word(message.idempotentId())
                        .word(message.entryId()));
    }

    private void writeCounts(PartWriter parts) {
        parts.item(StreamItem.COUNTS)
                .word(stream.producers().idsAdded())
                .word(stream.producers().duplicates());
    }
}

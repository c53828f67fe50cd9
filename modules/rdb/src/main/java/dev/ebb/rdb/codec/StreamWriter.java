package dev.ebb.rdb.codec;

import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.GroupConsumer;
import dev.ebb.keyspace.streams.PendingEntry;
import dev.ebb.keyspace.streams.Producer;
import dev.ebb.keyspace.streams.Producers;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.rdb.format.RdbOutput;

/** Writes a stream in slices, in the form that {@link StreamCodec} draws. */
final class StreamWriter implements ValueCodec.Remainder {

    private final Steps<RdbOutput> steps = new Steps<>();

    private final StreamValue stream;

    private final int form;

    StreamWriter(StreamValue stream, int form) {
        this.stream = stream;
        this.form = form;
        if (form >= StreamCodec.WITH_PRODUCERS) {
            steps.pushOnce(this::beginProducers);
        }
        steps.pushOnce(this::beginEntries);
    }

    @Override
    public boolean writeSome(RdbOutput output) {
        int start = output.size();
        while (!steps.isEmpty() && output.size() - start < output.sliceBytes()) {
            steps.takeOne(output);
        }
        return steps.isEmpty();
    }

    private void beginEntries(RdbOutput output) {
        output.length(stream.chunkCount());
        steps.pushOnce(this::beginGroups);
        EntryCursor entries = stream.range(StreamId.MIN, StreamId.MAX);
        steps.push(entries::next, nodes -> StreamNodes.write(entries, nodes));
    }

    private void beginGroups(RdbOutput output) {
        output.length(stream.length());
        writeId(stream.lastId(), output);
        if (form >= StreamCodec.WITH_COUNTERS) {
            writeId(stream.firstId(), output);
            writeId(stream.maxDeletedId(), output);
            output.length(stream.entriesAdded());
        }
        output.length(stream.groupCount());
        steps.pushEach(stream.groups(), this::beginGroup);
    }

    private void beginGroup(ConsumerGroup group, RdbOutput output) {
        output.string(group.name());
        writeId(group.lastDeliveredId(), output);
        if (form >= StreamCodec.WITH_COUNTERS) {
            output.length(group.entriesRead());
        }
        output.length(group.pendingCount());
        if (form >= StreamCodec.WITH_RETURNS) {
            steps.pushOnce(later -> beginReleased(group, later));
        }
        steps.pushOnce(later -> beginConsumers(group, later));
        steps.pushEach(group.pendingFrom(StreamId.MIN), StreamWriter::writePending);
    }

    private void beginConsumers(ConsumerGroup group, RdbOutput output) {
        output.length(group.consumerCount());
        steps.pushEach(group.consumers(), this::beginConsumer);
    }

    private void beginConsumer(GroupConsumer consumer, RdbOutput output) {
        output.string(consumer.name());
        output.appendLittleEndian(consumer.seenMs(), Long.BYTES);
        if (form >= StreamCodec.WITH_ACTIVE_TIMES) {
            output.appendLittleEndian(consumer.activeMs(), Long.BYTES);
        }
        output.length(consumer.pendingCount());
        steps.pushEach(consumer.pendingIds(), StreamNodes::writeRawId);
    }

    private void beginReleased(ConsumerGroup group, RdbOutput output) {
        output.length(group.releasedCount());
        steps.pushEach(group.releasedIds(), StreamNodes::writeRawId);
    }

    private void beginProducers(RdbOutput output) {
        Producers producers = stream.producers();
        output.length(producers.window().seconds());
        output.length(producers.window().maxIds());
        output.length(producers.count());
        steps.pushOnce(later -> {
            later.length(producers.idsAdded());
            later.length(producers.duplicates());
        });
        steps.pushEach(producers.all(), this::beginProducer);
    }

    private void beginProducer(Producer producer, RdbOutput output) {
        output.string(producer.name());
        output.length(producer.size());
        steps.pushEach(producer.messages(), (message, later) -> {
            later.string(message.idempotentId());
            writeId(message.entryId(), later);
        });
    }

    private static void writePending(PendingEntry pending, RdbOutput output) {
        StreamNodes.writeRawId(pending.id(), output);
        output.appendLittleEndian(pending.deliveredMs(), Long.BYTES);
        output.length(pending.deliveries());
    }

    private static void writeId(StreamId id, RdbOutput output) {
        output.length(id.ms());
        output.length(id.sequence());
    }
}

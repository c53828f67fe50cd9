package dev.ebb.rdb.codec;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.streams.ConsumerGroup;
import dev.ebb.keyspace.streams.GroupConsumer;
import dev.ebb.keyspace.streams.PendingEntry;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.rdb.format.RdbInput;
import java.io.IOException;

/** Fills an empty stream from any of the forms that {@link StreamCodec} draws. */
final class StreamReader {
    private final int form;
    private final RdbInput input;
    private final StreamValue stream;

    StreamReader(int form, RdbInput input, StreamValue stream) {
        this.form = form;
        this.input = input;
        this.stream = stream;
    }

    void read() throws IOException {
        for (int nodes = input.count(); nodes > 0; nodes--) {
            StreamNodes.read(input, stream);
        }
        readHistory();
        for (int groups = input.count(); groups > 0; groups--) {
            readGroup();
        }
        if (form >= StreamCodec.WITH_PRODUCERS) {
            skipProducers();
        }
    }

    private void readHistory() throws IOException {
        StreamNodes.check(input.length() == stream.length(), "a length that does not match its entries");
        StreamId lastId = readId();
        StreamNodes.check(!lastId.isBefore(stream.lastId()), "an entry after its last id");
        if (form >= StreamCodec.WITH_COUNTERS) {
            readId(); // The first id, which the entries tell.
            StreamId maxDeletedId = readId();
            stream.setHistory(lastId, input.length(), maxDeletedId);
        } else {
            stream.setHistory(lastId, stream.length(), StreamId.MIN);
        }
    }

    private void readGroup() throws IOException {
        Slice name = input.string().copy();
        StreamNodes.check(stream.group(name) == null, "two groups of one name");
        StreamId lastDeliveredId = readId();
        long entriesRead =
                form >= StreamCodec.WITH_COUNTERS ? input.length() : stream.entriesAddedUpTo(lastDeliveredId);
        ConsumerGroup group = stream.addGroup(name, lastDeliveredId, entriesRead);
        for (int count = input.count(); count > 0; count--) {
            PendingEntry pending = new PendingEntry(StreamNodes.readRawId(input), readTime(), input.length());
            StreamNodes.check(group.addUnowned(pending), "an entry that is pending twice");
        }
        long owned = 0;
        for (int consumers = input.count(); consumers > 0; consumers--) {
            owned += readConsumer(group);
        }
        if (form >= StreamCodec.WITH_RETURNS) {
            owned += readReturned(group);
        }
        StreamNodes.check(owned == group.pendingCount(), "a pending entry with no consumer");
    }

    private int readConsumer(ConsumerGroup group) throws IOException {
        Slice name = input.string().copy();
        StreamNodes.check(group.consumer(name) == null, "two consumers of one name");
        GroupConsumer consumer = group.addConsumer(name, readTime());
        consumer.activeAt(form >= StreamCodec.WITH_ACTIVE_TIMES ? readTime() : consumer.seenMs());
        return adopt(input.count(), group, consumer);
    }

    /** Entries that XNACK handed back have no consumer. One with an empty name keeps them until they are claimed. */
    private int readReturned(ConsumerGroup group) throws IOException {
        int count = input.count();
        if (count == 0) {
            return 0;
        }
        Slice noName = new Slice();
        GroupConsumer keeper = group.consumer(noName);
        return adopt(count, group, keeper == null ? group.addConsumer(noName, 0) : keeper);
    }

    private int adopt(int count, ConsumerGroup group, GroupConsumer consumer) throws IOException {
        for (int i = 0; i < count; i++) {
            StreamNodes.check(
                    group.adopt(StreamNodes.readRawId(input), consumer),
                    "a consumer with an entry that is not pending for it");
        }
        return count;
    }

    /** What XADD IDMP remembers for a while in order to drop repeats: two settings, the producers, and two counters. */
    private void skipProducers() throws IOException {
        input.length();
        input.length();
        for (int producers = input.count(); producers > 0; producers--) {
            input.string();
            for (int messages = input.count(); messages > 0; messages--) {
                input.string();
                readId();
            }
        }
        input.length();
        input.length();
    }

    private StreamId readId() throws IOException {
        return new StreamId(input.length(), input.length());
    }

    private long readTime() throws IOException {
        return input.littleEndian(Long.BYTES);
    }
}

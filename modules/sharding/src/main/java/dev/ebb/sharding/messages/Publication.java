package dev.ebb.sharding.messages;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.pubsub.Topic;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * One published message, encoded once for all the nodes that get it. A call carries any number of them, end to end.
 *
 * <pre>
 * | isForShard: 1 | channel's length: 4 | message's length: 4 | channel | message |
 * </pre>
 */
final class Publication {
    interface Reader {
        void read(Topic topic, Slice channel, Slice message);
    }

    private static final int HEADER_BYTES = 1 + 2 * Integer.BYTES;

    /** About what the heap spends on a small message beside its bytes. */
    private static final int OVERHEAD_BYTES = 48;

    private final byte[] encoded;

    Publication(Topic topic, Slice channel, Slice message) {
        encoded = ByteBuffer.allocate(HEADER_BYTES + channel.length() + message.length())
                .put((byte) (topic == Topic.SHARD_CHANNEL ? 1 : 0))
                .putInt(channel.length())
                .putInt(message.length())
                .array();
        channel.copyTo(encoded, HEADER_BYTES);
        message.copyTo(encoded, HEADER_BYTES + channel.length());
    }

    static Slice join(List<Publication> batch) {
        ByteBuffer joined = ByteBuffer.allocate(
                batch.stream().mapToInt(one -> one.encoded.length).sum());
        batch.forEach(one -> joined.put(one.encoded));
        return Slice.of(joined.array());
    }

    static void readAll(Slice joined, Reader reader) {
        ByteBuffer bytes = joined.asByteBuffer().slice();
        while (bytes.hasRemaining()) {
            Topic topic = bytes.get() == 0 ? Topic.CHANNEL : Topic.SHARD_CHANNEL;
            int channelBytes = bytes.getInt();
            int messageBytes = bytes.getInt();
            reader.read(topic, next(joined, bytes, channelBytes), next(joined, bytes, messageBytes));
        }
    }

    boolean isForShard() {
        return encoded[0] != 0;
    }

    /** What it counts for in a bounded buffer. */
    long weightBytes() {
        return (long) encoded.length + OVERHEAD_BYTES;
    }

    private static Slice next(Slice joined, ByteBuffer bytes, int count) {
        int start = bytes.position();
        bytes.position(start + count);
        return joined.part(start, count);
    }
}

package dev.ebb.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.replication.link.PrimaryLink;
import dev.ebb.replication.link.ReplicaLink;

/** One end of a connection in memory. What it sends stays in flight until the test delivers it. */
final class MemoryLink implements PrimaryLink, ReplicaLink {
    private static final int ROOM_BYTES = 64 * 1024;

    final ByteSink inFlight = new ByteSink();
    boolean reading = true;
    boolean closed;

    @Override
    public void send(Slice bytes) {
        if (!closed) {
            inFlight.append(bytes);
        }
    }

    @Override
    public boolean hasRoom() {
        return !closed && inFlight.size() < ROOM_BYTES;
    }

    @Override
    public void setReading(boolean reads) {
        reading = reads;
    }

    @Override
    public void finish() {
        closed = true;
    }

    @Override
    public void close() {
        closed = true;
        inFlight.clear();
    }

    /** Moves at most so many bytes, and returns how many. */
    int deliver(ByteChain target, int maxBytes) {
        int count = Math.min(maxBytes, inFlight.size());
        target.append(inFlight.array(), 0, count);
        inFlight.removeFirst(count);
        return count;
    }

    String take() {
        String text = new String(inFlight.toBytes(), ISO_8859_1);
        inFlight.clear();
        return text;
    }
}

package dev.ebb.replication.history;

import dev.ebb.keyspace.effects.EffectSink;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * The newest bytes of the stream. They let a replica that reconnects catch up, and they are every replica's output
 * buffer too: a replica is only an offset into them, so ten replicas cost the memory of the slowest.
 *
 * <p>Invariant: it holds exactly the bytes in {@code [start, end)}, which reach back as far as its capacity or the
 * slowest replica, whichever is further. The byte at an offset is in chunk {@code offset / CHUNK_BYTES}.
 */
public final class Backlog {
    private static final int CHUNK_BYTES = 64 * 1024;
    /** Enough that a steady stream allocates nothing. */
    private static final int MAX_SPARE_CHUNKS = 32;

    private final Long2ObjectHashMap<byte[]> chunks = new Long2ObjectHashMap<>();
    private final Deque<byte[]> spareChunks = new ArrayDeque<>();
    private final LongSupplier capacityBytes;
    private long start;
    private long end;
    private long retainedFrom = Long.MAX_VALUE;

    Backlog(LongSupplier capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    /** Whether a reader can go on from this offset. */
    public boolean reaches(long offset) {
        return offset >= start && offset <= end;
    }

    public long memoryBytes() {
        return (long) (chunks.size() + spareChunks.size()) * CHUNK_BYTES;
    }

    public void append(byte[] bytes, int from, int length) {
        for (int copied = 0; copied < length; ) {
            int at = (int) (end % CHUNK_BYTES);
            int count = Math.min(length - copied, CHUNK_BYTES - at);
            System.arraycopy(bytes, from + copied, lastChunk(), at, count);
            copied += count;
            end += count;
            trim();
        }
    }

    /** Hands over the next piece from an offset before the end, and returns its length. */
    public int read(long offset, EffectSink sink) {
        int at = (int) (offset % CHUNK_BYTES);
        int count = (int) Math.min(end - offset, CHUNK_BYTES - at);
        sink.accept(Objects.requireNonNull(chunks.get(offset / CHUNK_BYTES)), at, count);
        return count;
    }

    /** Keeps all from this offset on, whatever the capacity. The caller bounds how far behind that may fall. */
    public void retainFrom(long offset) {
        retainedFrom = offset;
        trim();
    }

    /** Gives up all bytes and their memory. */
    void restartAt(long offset) {
        chunks.clear();
        spareChunks.clear();
        start = offset;
        end = offset;
    }

    private byte[] lastChunk() {
        byte[] chunk = chunks.get(end / CHUNK_BYTES);
        if (chunk == null) {
            chunk = spareChunks.isEmpty() ? new byte[CHUNK_BYTES] : spareChunks.pop();
            chunks.put(end / CHUNK_BYTES, chunk);
        }
        return chunk;
    }

    private void trim() {
        long newStart = Math.max(start, Math.min(retainedFrom, end - capacityBytes.getAsLong()));
        for (long number = start / CHUNK_BYTES; number < newStart / CHUNK_BYTES; number++) {
            byte[] chunk = Objects.requireNonNull(chunks.remove(number));
            if (spareChunks.size() < MAX_SPARE_CHUNKS) {
                spareChunks.push(chunk);
            }
        }
        start = newStart;
    }
}

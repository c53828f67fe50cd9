package dev.ebb.base.buffers;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.IntFunction;
import org.agrona.concurrent.NanoClock;

/**
 * Keeps the last few large buffers that were given back, for a second, and hands them out again.
 *
 * <p>A fresh buffer is cleared and then faulted in page by page, which costs tens of times as much as filling one that
 * is already mapped. Without spares, every command that carries or builds a value of megabytes would pay that.
 *
 * <p>A spare is sealed, so that a stale view of it fails. It is handed out with its old bytes.
 */
public final class RecyclingSource implements MemorySource, Chore, AutoCloseable {
    /** Buffers up to this size are pooled by those who use them. */
    private static final int POOLED_BYTES = 256 * 1024;

    private static final int MAX_SPARE_BYTES = 16 << 20;
    private static final long KEEP_NANOS = 1000 * Clock.NANOS_PER_MILLI;

    private record Spare(OffHeap buffer, int bytes, long givenNanos) {}

    private final MemorySource source;
    private final NanoClock clock;

    /** Oldest first. */
    private final Deque<Spare> spares = new ArrayDeque<>();

    private long spareBytes;
    private boolean closed;

    public RecyclingSource(MemorySource source, NanoClock clock) {
        this.source = source;
        this.clock = clock;
    }

    /** A spare may be up to an eighth larger than what is asked for. */
    @Override
    public OffHeap take(int bytes) {
        return take(bytes, bytes + bytes / 8L, source::take);
    }

    @Override
    public OffHeap takeForData(int bytes) {
        return take(bytes, bytes, source::takeForData);
    }

    @Override
    public void give(OffHeap buffer) {
        if (closed || buffer.capacity() <= POOLED_BYTES || buffer.capacity() > MAX_SPARE_BYTES) {
            source.give(buffer);
            return;
        }
        keepAtMost(MAX_SPARE_BYTES - buffer.capacity());
        spares.add(new Spare(buffer, buffer.capacity(), clock.nanoTime()));
        spareBytes += buffer.capacity();
        buffer.seal();
    }

    @Override
    public long run() {
        while (!spares.isEmpty()) {
            long leftNanos = spares.element().givenNanos + KEEP_NANOS - clock.nanoTime();
            if (leftNanos > 0) {
                return leftNanos;
            }
            freeOldest();
        }
        return IDLE;
    }

    @Override
    public void close() {
        closed = true;
        keepAtMost(0);
    }

    private OffHeap take(int bytes, long maxBytes, IntFunction<OffHeap> fresh) {
        for (Iterator<Spare> rest = spares.descendingIterator(); bytes > POOLED_BYTES && rest.hasNext(); ) {
            Spare spare = rest.next();
            if (spare.bytes >= bytes && spare.bytes <= maxBytes) {
                rest.remove();
                return unsealed(spare);
            }
        }
        try {
            return fresh.apply(bytes);
        } catch (MemoryExhaustedException e) {
            if (spares.isEmpty()) {
                throw e;
            }
            keepAtMost(0);
            return fresh.apply(bytes);
        }
    }

    private void keepAtMost(long bytes) {
        while (spareBytes > bytes) {
            freeOldest();
        }
    }

    private void freeOldest() {
        source.give(unsealed(spares.remove()));
    }

    /** Takes a spare that has left the queue out of the count. */
    private OffHeap unsealed(Spare spare) {
        spareBytes -= spare.bytes;
        spare.buffer.unseal();
        return spare.buffer;
    }
}

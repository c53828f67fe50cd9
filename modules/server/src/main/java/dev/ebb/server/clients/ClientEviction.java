package dev.ebb.server.clients;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import java.util.Collection;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Drops the clients that hold the most when all of them together hold too much: more than {@code maxmemory-clients},
 * or more than the other buffers leave of {@code maxmemory-buffers}. Replicas have limits of their own.
 */
final class ClientEviction {
    /** A lower limit would drop clients that merely send a request. Redis has the same floor. */
    private static final long LEAST_LIMIT_BYTES = 128 * 1024;

    /**
     * Clients may always hold a quarter of {@code maxmemory-buffers}, so that they don't pay for a slow replica or
     * disk.
     */
    private static final int GUARANTEED_FRACTION = 4;

    /** Buffers that only add speed are given out while less than a quarter of each limit is in use. */
    private static final int SPARED_FRACTION = 4;

    /** What clients keep on the heap is bounded whatever the directives say, as a full heap stops the server. */
    private static final long MAX_KEPT_BYTES = Runtime.getRuntime().maxMemory() / 2;

    private final Collection<Connection> connections;
    private final ChunkPool pool;
    private final LongSupplier maxMemory;
    private final Directive<MemoryShare> limit;
    private final Counter evicted;
    private long keptBytes;

    ClientEviction(
            Collection<Connection> connections,
            ChunkPool pool,
            LongSupplier maxMemory,
            Directives directives,
            Statistics statistics) {
        this.connections = connections;
        this.pool = pool;
        this.maxMemory = maxMemory;
        limit = directives.declare(
                "maxmemory-clients",
                MemoryShare.SYNTAX,
                MemoryShare.NONE,
                "Closes the clients that hold the most when all clients' requests and replies together pass this. 0 is no limit.");
        evicted = statistics.counter("evicted_clients");
        statistics.add(Section.MEMORY, report -> report.field("mem_clients_normal", pooledBytes() + keptBytes));
    }

    /** Counts heap that a client now keeps, or has freed if negative. */
    void countKept(long bytes) {
        keptBytes += bytes;
        if (bytes > 0) {
            makeRoom(null, 0);
            if (keptBytes > MAX_KEPT_BYTES) {
                evictDownTo(MAX_KEPT_BYTES, Connection::keptBytes, "half of the Java heap");
            }
        }
    }

    /** Whether both limits are so far off that a client may take so many bytes only for speed. */
    boolean canSpare(long bytes) {
        long limitBytes = limit.get().bytesOf(maxMemory.getAsLong());
        return (limitBytes == 0 || pooledBytes() + keptBytes + bytes <= limitBytes / SPARED_FRACTION)
                && pool.usedBytes() + bytes <= pool.limitBytes() / SPARED_FRACTION;
    }

    /** Keeps within both directives, counting so many more bytes for a client that is about to take them. */
    void makeRoom(@Nullable Connection asker, long moreBytes) {
        long limitBytes = limit.get().bytesOf(maxMemory.getAsLong());
        if (limitBytes > 0 && pooledBytes() + keptBytes + moreBytes > Math.max(limitBytes, LEAST_LIMIT_BYTES)) {
            evictDownTo(
                    Math.max(limitBytes, LEAST_LIMIT_BYTES),
                    connection -> connection.session().isEvictable()
                            ? connection.memoryBytes() + (connection.equals(asker) ? moreBytes : 0)
                            : 0,
                    "maxmemory-clients");
        }
        // One reply that is too large is refused by the pool, and its command just gets an error. Eviction handles the
        // other case, in which many small buffers add up.
        if (pool.isOverLimit() && (asker == null || pool.allows(asker.bufferBytes(), moreBytes))) {
            long leftBytes = pool.limitBytes() - (pool.usedBytes() - pooledBytes());
            long shareBytes = Math.max(leftBytes, pool.limitBytes() / GUARANTEED_FRACTION);
            if (pooledBytes() > shareBytes) {
                evictDownTo(shareBytes, Connection::bufferBytes, "maxmemory-buffers");
            }
        }
    }

    private void evictDownTo(long limitBytes, ToLongFunction<Connection> measure, String limitName) {
        long totalBytes;
        do {
            totalBytes = 0;
            long mostBytes = 0;
            Connection largest = null;
            for (Connection connection : connections) {
                if (connection.isAlive() && !connection.isDiverted()) {
                    long bytes = measure.applyAsLong(connection);
                    totalBytes += bytes;
                    largest = bytes > mostBytes ? connection : largest;
                    mostBytes = Math.max(mostBytes, bytes);
                }
            }
            // Nobody is evicted for what exempt clients hold, or those that are going already.
            if (largest == null || totalBytes <= limitBytes) {
                return;
            }
            evicted.increment();
            largest.drop(
                    "the clients together have passed " + limitName + ", and its " + mostBytes + " bytes are the most");
            totalBytes -= mostBytes;
        } while (totalBytes > limitBytes);
    }

    private long pooledBytes() {
        return pool.usedBytes(Purpose.REQUESTS) + pool.usedBytes(Purpose.REPLIES);
    }
}

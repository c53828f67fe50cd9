package dev.ebb.base.buffers;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Report;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Locale;
import org.agrona.concurrent.NanoClock;

/**
 * The one account of a server's buffers, and the spare chunks that they share.
 *
 * <p>Chunks are outside the Java heap and come in three sizes. A short reply takes a small one, so ten thousand
 * clients cost little, and a long one takes large ones, which go back to the OS soon after they are freed.
 *
 * <p>The limit is meant for whoever has caused the shortage. Once it is reached, a chain that holds more than a
 * sixteenth of it gets no more. The others go on, while their owners watch {@link #isOverLimit()} and drop whoever
 * holds the most.
 *
 * <p>Only one thread takes and gives back chunks.
 */
public final class ChunkPool implements Chore, AutoCloseable {
    /** Every chunk is at least this large. */
    static final int LEAST_CHUNK_BYTES = 64;

    private static final int SIZE_STEP = 8;
    private static final long MAX_SPARE_BYTES = 16 << 20;
    private static final int CULPRIT_SHARE = 16;

    /** Taken at the start and never freed, so that clients can still read and delete when the OS gives no more. */
    private static final int STANDING_SPARES = 6;

    private static final long TRIM_NANOS = 1000 * Clock.NANOS_PER_MILLI;

    /** The spare chunks of one size. */
    private static final class Shelf {
        final int chunkBytes;
        final int standing;
        final Deque<Chunk> spares = new ArrayDeque<>();

        /** The fewest spares that it has had since the last trim: so many were not needed. */
        int fewest;

        Shelf(int chunkBytes, int standing) {
            this.chunkBytes = chunkBytes;
            this.standing = standing;
        }
    }

    private final MemorySource source;
    private final NanoClock clock;
    private final Shelf[] shelves;
    private final Directive<Long> limit;
    private final long defaultLimitBytes = ProcessMemory.bytes() / 2;
    private final long[] bytesByPurpose = new long[Purpose.values().length];
    private long usedBytes;
    private long peakBytes;
    private long spareBytes;
    private long lastTrimNanos;
    private boolean closed;

    /** The JVM takes half a second to refuse memory. So after a refusal it is not asked again while spares are left. */
    private boolean wasRefused;

    public ChunkPool(MemorySource source, NanoClock clock, Directives directives, Statistics statistics) {
        this.source = source;
        this.clock = clock;
        int smallBytes = directives.threshold("smallest-chunk-bytes", LEAST_CHUNK_BYTES, 4096);
        shelves = new Shelf[] {
            new Shelf(smallBytes, 2 * STANDING_SPARES),
            new Shelf(smallBytes * SIZE_STEP, STANDING_SPARES),
            new Shelf(smallBytes * SIZE_STEP * SIZE_STEP, 0)
        };
        limit = directives.size(
                "maxmemory-buffers",
                0,
                0,
                "The limit for all buffers together: requests, replies, changes on their way to the AOF and replicas, the backlog and snapshot queues. 0 is half of the memory of the machine or its container.");
        statistics.add(Section.MEMORY, this::report);
        for (Shelf shelf : shelves) {
            while (shelf.spares.size() < shelf.standing) {
                shelve(shelf, new Chunk(source.take(shelf.chunkBytes)));
            }
        }
    }

    /** A pool for a tool or a test. The garbage collector frees it, unless it is closed first. */
    public static ChunkPool standalone() {
        return new ChunkPool(MemorySource.SYSTEM, () -> 0, new Directives(), new Statistics());
    }

    /** The bytes of all chunks that chains hold. */
    public long usedBytes() {
        return usedBytes;
    }

    public long usedBytes(Purpose purpose) {
        return bytesByPurpose[purpose.ordinal()];
    }

    public long limitBytes() {
        return limit.get() == 0 ? defaultLimitBytes : limit.get();
    }

    public boolean isOverLimit() {
        return usedBytes > limitBytes();
    }

    /** Whether the limit lets a chain that holds so many bytes take so many more. */
    public boolean allows(long heldBytes, long moreBytes) {
        long limitBytes = limitBytes();
        return usedBytes + moreBytes <= limitBytes || heldBytes + moreBytes <= limitBytes / CULPRIT_SHARE;
    }

    /** Frees the spare chunks that nobody has needed for a second. */
    @Override
    public long run() {
        if (!hasSurplus()) {
            return IDLE;
        }
        long nowNanos = clock.nanoTime();
        if (nowNanos - lastTrimNanos >= TRIM_NANOS || nowNanos - lastTrimNanos < 0) {
            lastTrimNanos = nowNanos;
            for (Shelf shelf : shelves) {
                freeSpares(shelf, Math.max(shelf.standing, shelf.spares.size() - shelf.fewest));
                shelf.fewest = shelf.spares.size();
            }
        }
        return lastTrimNanos + TRIM_NANOS - nowNanos;
    }

    /** Frees the spare chunks, and from now on each one that is given back. */
    @Override
    public void close() {
        closed = true;
        for (Shelf shelf : shelves) {
            freeSpares(shelf, 0);
        }
    }

    /** An empty chunk of the smallest size that holds so many bytes, or else the largest. In a shortage, any spare one. */
    Chunk take(long wantedBytes, Purpose purpose) {
        Shelf wanted = shelfFor(wantedBytes);
        try {
            return charge(from(wasRefused && wanted.spares.isEmpty() ? stockedOr(wanted) : wanted), purpose);
        } catch (MemoryExhaustedException e) {
            wasRefused = true;
            Shelf stocked = stockedOr(wanted);
            if (stocked.spares.isEmpty()) {
                throw e;
            }
            return charge(from(stocked), purpose);
        }
    }

    /** An empty chunk that holds all of so many bytes. */
    Chunk takeWhole(int bytes, Purpose purpose) {
        Shelf shelf = shelfFor(bytes);
        return charge(bytes <= shelf.chunkBytes ? from(shelf) : new Chunk(source.take(bytes)), purpose);
    }

    void give(Chunk chunk, Purpose purpose) {
        usedBytes -= chunk.capacity;
        bytesByPurpose[purpose.ordinal()] -= chunk.capacity;
        if (chunk.loan != null) {
            chunk.loan.giveBack().run();
            return;
        }
        Shelf shelf = shelfFor(chunk.capacity);
        boolean isWanted = spareBytes < MAX_SPARE_BYTES || shelf.spares.size() < shelf.standing;
        if (chunk.capacity == shelf.chunkBytes && isWanted && !closed) {
            chunk.start = 0;
            chunk.end = 0;
            chunk.previous = Chunk.NONE;
            chunk.next = Chunk.NONE;
            shelve(shelf, chunk);
        } else {
            source.give(chunk.bytes);
        }
    }

    Chunk charge(Chunk chunk, Purpose purpose) {
        usedBytes += chunk.capacity;
        bytesByPurpose[purpose.ordinal()] += chunk.capacity;
        peakBytes = Math.max(peakBytes, usedBytes);
        return chunk;
    }

    int largestChunkBytes() {
        return shelves[shelves.length - 1].chunkBytes;
    }

    void transfer(long bytes, Purpose from, Purpose to) {
        bytesByPurpose[from.ordinal()] -= bytes;
        bytesByPurpose[to.ordinal()] += bytes;
    }

    private Shelf shelfFor(long bytes) {
        int index = 0;
        while (index < shelves.length - 1 && shelves[index].chunkBytes < bytes) {
            index++;
        }
        return shelves[index];
    }

    /** The first shelf that has a spare, or else the given one. */
    private Shelf stockedOr(Shelf fallback) {
        return Arrays.stream(shelves)
                .filter(shelf -> !shelf.spares.isEmpty())
                .findFirst()
                .orElse(fallback);
    }

    /** The spare that was used last is the likeliest to be in the cache. */
    private Chunk from(Shelf shelf) {
        if (shelf.spares.isEmpty()) {
            Chunk fresh = new Chunk(source.take(shelf.chunkBytes));
            wasRefused = false;
            return fresh;
        }
        spareBytes -= shelf.chunkBytes;
        shelf.fewest = Math.min(shelf.fewest, shelf.spares.size() - 1);
        return shelf.spares.removeLast();
    }

    private void shelve(Shelf shelf, Chunk chunk) {
        shelf.spares.addLast(chunk);
        spareBytes += chunk.capacity;
    }

    private boolean hasSurplus() {
        for (Shelf shelf : shelves) {
            if (shelf.spares.size() > shelf.standing) {
                return true;
            }
        }
        return false;
    }

    private void freeSpares(Shelf shelf, int kept) {
        while (shelf.spares.size() > kept) {
            shelf.spares.removeFirst().bytes.free();
            spareBytes -= shelf.chunkBytes;
        }
    }

    private void report(Report report) {
        report.size("mem_buffers", usedBytes)
                .field("mem_buffers_peak", peakBytes)
                .field("mem_buffers_limit", limitBytes())
                .field("mem_buffers_spare", spareBytes);
        for (Purpose purpose : Purpose.values()) {
            report.field("mem_buffers_" + purpose.name().toLowerCase(Locale.ROOT), usedBytes(purpose));
        }
    }
}

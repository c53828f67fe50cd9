package dev.ebb.keyspace.memory;

import dev.ebb.base.buffers.Loan;
import dev.ebb.base.bytes.CacheWarmer;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Blocks of bytes outside the Java heap, named by 40-bit references.
 *
 * <pre>
 * | region id: 22 bits | offset in 8-byte words: 18 bits |
 * </pre>
 *
 * <p>Adding {@code n} to a reference names the place {@code 8 * n} bytes into its block. Numbers are little-endian. A
 * new block holds old bytes. Blocks are taken and freed through an {@link Account}.
 */
public final class Memory implements AutoCloseable {
    public static final long NULL = 0;
    public static final int REF_BITS = 40;
    public static final long REF_MASK = (1L << REF_BITS) - 1;

    private static final int CACHE_LINE_BYTES = 64;
    private static final int USUAL_BLOCK_BYTES = 56;

    /**
     * A region with less than this share in use is worth emptying. The share is high because eviction leaves holes in all
     * regions evenly, and yet low enough that a region of full pages never counts as sparse.
     */
    private static final double SPARSE_SHARE = 0.92;

    private static final int WORD_BITS = 18;
    private static final int WORD_MASK = (1 << WORD_BITS) - 1;

    private final Regions regions;
    private final CacheWarmer warmer = new CacheWarmer();
    private final @Nullable Page[] pagesWithRoom = new Page[SizeClasses.COUNT];
    private final List<Page> keptPages = new ArrayList<>(SizeClasses.COUNT);
    private final LentBlocks lent = new LentBlocks();
    private long allocatedBytes;
    private long doomedBytes;
    private long peakBytes;

    /** Keeps the JIT from dropping loads that are made only to warm the cache. */
    @SuppressWarnings("UnusedVariable")
    private long touched;

    public Memory(MemorySource source) {
        regions = new Regions(source);
    }

    public OffHeap buffer(long ref) {
        return regions.buffer(regionId(ref));
    }

    /** Where the block starts in its {@link #buffer}. */
    public static int offset(long ref) {
        return ((int) ref & WORD_MASK) * Long.BYTES;
    }

    public long getLong(long ref, int at) {
        return buffer(ref).getLong(offset(ref) + at);
    }

    public void putLong(long ref, int at, long value) {
        buffer(ref).putLong(offset(ref) + at, value);
    }

    public int getInt(long ref, int at) {
        return buffer(ref).getInt(offset(ref) + at);
    }

    public void putInt(long ref, int at, int value) {
        buffer(ref).putInt(offset(ref) + at, value);
    }

    /** Points the view at part of a block, and returns it. */
    public Slice view(long ref, int at, int length, Slice view) {
        return view.wrap(buffer(ref), offset(ref) + at, length);
    }

    public void put(long ref, int at, Slice bytes) {
        bytes.copyTo(buffer(ref), offset(ref) + at);
    }

    /**
     * Lends part of a block. Its owner must not change a block that {@link #isLent}, but may free it: it then counts as
     * {@linkplain #slackBytes slack} until the last loan ends.
     */
    public Loan lend(long ref, int at, int length) {
        Loan loan = new Loan(buffer(ref), offset(ref) + at, length, () -> endLoan(ref));
        lent.add(ref);
        return loan;
    }

    public boolean isLent(long ref) {
        return lent.contains(ref);
    }

    /** The two ranges may overlap. */
    public void copy(long fromRef, int from, long toRef, int to, int length) {
        buffer(toRef).put(offset(toRef) + to, buffer(fromRef), offset(fromRef) + from, length);
    }

    public void zero(long ref, int at, int length) {
        buffer(ref).zero(offset(ref) + at, length);
    }

    /** Loads the start of each block into the cache, skipping {@link #NULL}. The misses overlap. */
    public void touch(long[] refs, int count) {
        touch(refs, count, USUAL_BLOCK_BYTES);
    }

    /** Likewise so many bytes at each reference, at most a cache line's. */
    public void touch(long[] refs, int count, int bytes) {
        warmer.clear();
        for (int i = 0; i < count; i++) {
            long ref = refs[i];
            if (ref != NULL) {
                OffHeap buffer = buffer(ref);
                warmer.add(buffer, offset(ref));
                warmer.add(buffer, Math.min(offset(ref) + bytes, buffer.capacity()) - 1);
            }
        }
        warmer.warm();
    }

    /** Likewise a whole block, so that a search in it doesn't wait for one line after another. */
    public void touchAll(long ref, int bytes) {
        OffHeap buffer = buffer(ref);
        long sum = 0;
        for (int at = offset(ref), end = at + bytes; at < end; at += CACHE_LINE_BYTES) {
            sum += buffer.get(at);
        }
        touched = sum;
    }

    /** The whole size of a block, which may be more than was asked for. */
    public int sizeOf(long ref) {
        Region region = regions.get(regionId(ref));
        return region.isPaged() ? region.pageAt(offset(ref)).blockBytes : region.buffer.capacity();
    }

    /** Bytes in blocks that hold live data. */
    public long usedBytes() {
        return allocatedBytes - doomedBytes;
    }

    /** Bytes in blocks, whether they hold live data or wait to be freed. */
    public long allocatedBytes() {
        return allocatedBytes;
    }

    /** The most that {@link #usedBytes} has been. */
    public long peakBytes() {
        return peakBytes;
    }

    /** Bytes of deleted data that are still to be freed. */
    public long doomedBytes() {
        return doomedBytes;
    }

    /** Bytes held from the OS. */
    public long reservedBytes() {
        return regions.reservedBytes();
    }

    /** Bytes held from the OS and in no block. */
    public long slackBytes() {
        return reservedBytes() - allocatedBytes;
    }

    /**
     * Makes sure that small blocks of about so many bytes can be had, and a region more.
     *
     * @throws MemoryExhaustedException if they cannot
     */
    public void reserve(long bytes) {
        regions.keepInReserve(1 + (int) (bytes / Region.BYTES));
    }

    /**
     * Makes sure of a region of small blocks that only {@link #withLastResort} can use up.
     *
     * @throws MemoryExhaustedException if there is none
     */
    public void reserveLastResort() {
        regions.keepLastResort();
    }

    /** Runs a step that completes a change, and so should succeed even if the change has taken all other memory. */
    public void withLastResort(Runnable step) {
        regions.setMayUseLastResort(true);
        try {
            step.run();
        } finally {
            regions.setMayUseLastResort(false);
        }
    }

    /** Whether a block of this size shares a region with others, and so is covered by {@link #reserve}. */
    public static boolean isSmall(int bytes) {
        return bytes <= SizeClasses.MAX_POOLED_BYTES;
    }

    /** Gives emptied regions back to the OS. No view of a freed block may be used afterwards. */
    public void releaseEmptyRegions() {
        regions.releaseRetired();
    }

    /** Gives back the pages that were kept though they were empty, if they still are. It is due once a turn. */
    public void releaseEmptyPages() {
        while (!keptPages.isEmpty()) {
            Page page = keptPages.remove(keptPages.size() - 1);
            page.isKept = false;
            if (page.isEmpty()) {
                remove(page);
            }
        }
    }

    /**
     * Closes the sparsest regions to new blocks, so that moving their blocks empties them.
     *
     * @param maxLiveBytes bounds what has to move, and so the extra memory that moving takes
     * @return whether any region was sparse enough
     */
    public boolean beginEvacuation(long maxLiveBytes) {
        releaseEmptyPages();
        List<Region> sparse = regions.all()
                .filter(region ->
                        region.isPaged() && region.liveBytes > 0 && region.liveBytes < Region.BYTES * SPARSE_SHARE)
                .sorted(Comparator.comparingInt(region -> region.liveBytes))
                .toList();
        long liveBytes = 0;
        for (int i = 0; i < sparse.size() && liveBytes < maxLiveBytes; i++) {
            Region region = sparse.get(i);
            region.pages().stream().filter(page -> !page.isFull()).forEach(this::unlink);
            regions.withdraw(region);
            region.evacuating = true;
            liveBytes += region.liveBytes;
        }
        return liveBytes > 0;
    }

    public boolean isEvacuating(long ref) {
        return regions.get(regionId(ref)).evacuating;
    }

    /**
     * Whether moving a block would help to empty its page. That is so if the page is at least a quarter empty, and a
     * new block of this size would go to a different page.
     */
    @SuppressWarnings("ReferenceEquality")
    public boolean isStraggler(long ref) {
        Region region = regions.get(regionId(ref));
        if (!region.isPaged()) {
            return false;
        }
        Page page = region.pageAt(offset(ref));
        Page next = pagesWithRoom[SizeClasses.indexOf(page.blockBytes)];
        return next != null && next != page && page.isSparse();
    }

    /** Opens whatever was not emptied to new blocks again. */
    public void endEvacuation() {
        regions.all().filter(region -> region.evacuating).forEach(region -> {
            region.evacuating = false;
            region.pages().stream().filter(page -> !page.isFull()).forEach(this::link);
            regions.offer(region);
        });
    }

    @Override
    public void close() {
        lent.clear();
        keptPages.clear();
        regions.all().toList().forEach(regions::retire);
        regions.freeUnused();
        regions.releaseRetired();
    }

    Regions regions() {
        return regions;
    }

    long allocate(int blockBytes) {
        long ref = blockBytes > SizeClasses.MAX_POOLED_BYTES
                ? ref(regions.addLargeBlock(blockBytes), 0)
                : allocatePooled(blockBytes);
        allocatedBytes += blockBytes;
        peakBytes = Math.max(peakBytes, usedBytes());
        return ref;
    }

    /** Returns the block's size. */
    int free(long ref) {
        int blockBytes;
        if (lent.contains(ref)) {
            blockBytes = sizeOf(ref);
            lent.markFreed(ref);
        } else {
            blockBytes = release(ref);
        }
        allocatedBytes -= blockBytes;
        return blockBytes;
    }

    void addDoomed(long bytes) {
        doomedBytes += bytes;
    }

    private void endLoan(long ref) {
        if (lent.remove(ref)) {
            release(ref);
        }
    }

    /** Returns the block's size. */
    private int release(long ref) {
        Region region = regions.get(regionId(ref));
        if (!region.isPaged()) {
            int blockBytes = region.buffer.capacity();
            regions.retire(region);
            return blockBytes;
        }
        Page page = region.pageAt(offset(ref));
        freePooled(page, offset(ref));
        return page.blockBytes;
    }

    private long allocatePooled(int blockBytes) {
        Page page = pagesWithRoom[SizeClasses.indexOf(blockBytes)];
        if (page == null) {
            releaseEmptyPages();
            page = regions.addPage(blockBytes);
            link(page);
        }
        int offset = page.take();
        if (page.isFull()) {
            unlink(page);
        }
        return ref(page.region, offset);
    }

    private void freePooled(Page page, int offset) {
        if (page.isFull()) {
            link(page);
        }
        page.give(offset);
        if (!page.isEmpty() || page.isKept) {
            return;
        }
        // The only page with room in its size class is kept until the end of the turn, even if empty. Otherwise a key
        // that comes and goes, as a lock does, would need a new page each time, which costs 9% of a lock script's time.
        if (page.previous == null && page.next == null && !page.region.evacuating) {
            page.isKept = true;
            keptPages.add(page);
        } else {
            remove(page);
        }
    }

    private void remove(Page page) {
        unlink(page);
        regions.removePage(page);
    }

    private void link(Page page) {
        if (page.region.evacuating) {
            return;
        }
        int sizeClass = SizeClasses.indexOf(page.blockBytes);
        Page first = pagesWithRoom[sizeClass];
        page.previous = null;
        page.next = first;
        if (first != null) {
            first.previous = page;
        }
        pagesWithRoom[sizeClass] = page;
    }

    private void unlink(Page page) {
        if (page.region.evacuating) {
            return;
        }
        if (page.next != null) {
            page.next.previous = page.previous;
        }
        if (page.previous != null) {
            page.previous.next = page.next;
        } else {
            pagesWithRoom[SizeClasses.indexOf(page.blockBytes)] = page.next;
        }
        page.previous = null;
        page.next = null;
    }

    private static long ref(Region region, int offset) {
        return (long) region.id << WORD_BITS | offset / Long.BYTES;
    }

    private static int regionId(long ref) {
        return (int) (ref >>> WORD_BITS);
    }
}

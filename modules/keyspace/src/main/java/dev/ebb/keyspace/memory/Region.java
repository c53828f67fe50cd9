package dev.ebb.keyspace.memory;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.OffHeap;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One buffer from the OS: either 32 units of 64 KiB that are dealt out as pages, or a single large block. */
final class Region {
    static final int UNIT_SHIFT = 16;
    static final int UNITS = Integer.SIZE;

    /** With malloc's header this maps exactly 2 MiB, which Linux aligns and backs with one huge page. */
    static final int BYTES = (UNITS << UNIT_SHIFT) - 64;

    /** The last unit lacks the bytes of malloc's header, so only pages of small blocks are put there. */
    private static final int WHOLE_UNITS = -1 >>> 1;

    final int id;
    final OffHeap buffer;

    /** The page that covers each unit; empty for a large block. */
    private final @Nullable Page[] pages;

    int liveBytes;
    boolean evacuating;
    private int freeUnits;
    private int room;

    Region(int id, OffHeap buffer, boolean paged) {
        this.id = id;
        this.buffer = buffer;
        this.pages = new Page[paged ? UNITS : 0];
        this.freeUnits = paged ? -1 : 0;
        room = measureRoom();
    }

    boolean isPaged() {
        return pages.length > 0;
    }

    boolean hasNoPages() {
        return freeUnits == -1;
    }

    Page pageAt(int offset) {
        return requireNonNull(pages[offset >>> UNIT_SHIFT], "a reference points at freed memory");
    }

    List<Page> pages() {
        return Arrays.stream(pages).filter(Objects::nonNull).distinct().toList();
    }

    /** The most adjacent whole units that are free: 0 if only the short one is, and -1 if none. */
    int room() {
        return room;
    }

    private int measureRoom() {
        int run = 0;
        for (int starts = freeUnits & WHOLE_UNITS; starts != 0; starts &= starts >>> 1) {
            run++;
        }
        return freeUnits == 0 ? -1 : run;
    }

    Page addPage(int blockBytes, int units) {
        int starts = freeUnits;
        for (int i = 1; i < units; i++) {
            starts &= starts >>> 1;
        }
        int first = Integer.numberOfTrailingZeros(starts);
        Page page = new Page(this, blockBytes, first << UNIT_SHIFT, Math.min((first + units) << UNIT_SHIFT, BYTES));
        Arrays.fill(pages, first, first + units, page);
        freeUnits &= ~(((1 << units) - 1) << first);
        room = measureRoom();
        return page;
    }

    @SuppressWarnings("ReferenceEquality")
    void removePage(Page page) {
        for (int unit = 0; unit < UNITS; unit++) {
            if (pages[unit] == page) {
                pages[unit] = null;
                freeUnits |= 1 << unit;
            }
        }
        room = measureRoom();
    }
}

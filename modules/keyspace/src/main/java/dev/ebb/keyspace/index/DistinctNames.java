package dev.ebb.keyspace.index;

import dev.ebb.base.bytes.Slice;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Copies of names on the heap, each kept once and numbered in the order that they came. It gathers the members of a union.
 * Unlike a {@code LinkedHashSet}, it makes no object for a name: their bytes share chunks, which spares the garbage
 * collector most of the work of a large union.
 *
 * <pre>
 * slot  | the upper half of the name's hash: 32 bits | its number + 1: 32 bits |   0 when empty
 * </pre>
 */
public final class DistinctNames {
    private static final int MIN_SLOTS = 32;
    private static final int PLACE_INTS = 3;
    private static final int MIN_CHUNK_BYTES = 256;
    private static final int MAX_CHUNK_BYTES = 64 * 1024;
    private static final long HASH_BITS = -1L << Integer.SIZE;

    private final SeededHash hasher;
    private final List<byte[]> chunks = new ArrayList<>();
    private final Slice probe = new Slice();
    private byte[] chunk = {};
    private int usedBytes;
    private int size;

    /** For each name: its chunk, its start there, and its length. */
    private int[] places = new int[PLACE_INTS * MIN_SLOTS];

    /** Probed linearly, and at most half full. */
    private long[] slots = new long[MIN_SLOTS];

    public DistinctNames(SeededHash hasher) {
        this.hasher = hasher;
    }

    /** In the order of their numbers. Each is a new view, which may be kept. */
    public List<Slice> all() {
        return new AbstractList<>() {
            @Override
            public Slice get(int number) {
                return name(Objects.checkIndex(number, size), new Slice());
            }

            @Override
            public int size() {
                return size;
            }
        };
    }

    public boolean contains(Slice name) {
        return size > 0 && slots[seek(name, hasher.of(name) & HASH_BITS)] != 0;
    }

    /** Returns the name's number, which is the former size if the name is new. */
    public int add(Slice name) {
        long hash = hasher.of(name) & HASH_BITS;
        int at = seek(name, hash);
        if (slots[at] != 0) {
            return (int) slots[at] - 1;
        }
        keep(name);
        slots[at] = hash | size;
        if (size > slots.length / 2) {
            grow();
        }
        return size - 1;
    }

    /** The slot that has the name, or else the empty one that would. */
    private int seek(Slice name, long hash) {
        int at = home(hash);
        while (slots[at] != 0
                && ((slots[at] & HASH_BITS) != hash
                        || !name((int) slots[at] - 1, probe).equals(name))) {
            at = after(at);
        }
        return at;
    }

    private Slice name(int number, Slice view) {
        int at = PLACE_INTS * number;
        return view.wrap(chunks.get(places[at]), places[at + 1], places[at + 2]);
    }

    private void keep(Slice name) {
        if (chunks.isEmpty() || name.length() > chunk.length - usedBytes) {
            int doubled = 2 * Math.min(chunk.length, MAX_CHUNK_BYTES / 2);
            chunk = new byte[Math.max(name.length(), Math.max(MIN_CHUNK_BYTES, doubled))];
            chunks.add(chunk);
            usedBytes = 0;
        }
        int at = PLACE_INTS * size++;
        if (at == places.length) {
            places = Arrays.copyOf(places, 2 * at);
        }
        places[at] = chunks.size() - 1;
        places[at + 1] = usedBytes;
        places[at + 2] = name.length();
        name.copyTo(chunk, usedBytes);
        usedBytes += name.length();
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long slot : old) {
            if (slot != 0) {
                int at = home(slot);
                while (slots[at] != 0) {
                    at = after(at);
                }
                slots[at] = slot;
            }
        }
    }

    private int home(long hash) {
        return (int) (hash >>> Integer.SIZE) & (slots.length - 1);
    }

    private int after(int at) {
        return (at + 1) & (slots.length - 1);
    }
}

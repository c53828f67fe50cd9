package dev.ebb.keyspace.index;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies of names on the heap, each kept once and numbered in the order that they came. It gathers the members of a union.
 * Unlike a {@code LinkedHashSet}, it copies only a name that is new, and makes no other object for it.
 *
 * <pre>
 * slot  | the upper half of the name's hash: 32 bits | its number + 1: 32 bits |   0 when empty
 * </pre>
 */
public final class DistinctNames {
    private static final int MIN_SLOTS = 32;
    private static final long HASH_BITS = -1L << Integer.SIZE;

    private final SeededHash hasher;
    private final List<Slice> names = new ArrayList<>();

    /** Probed linearly, and at most half full. */
    private long[] slots = new long[MIN_SLOTS];

    public DistinctNames(SeededHash hasher) {
        this.hasher = hasher;
    }

    /** In the order of their numbers. */
    public List<Slice> all() {
        return names;
    }

    public int size() {
        return names.size();
    }

    public boolean contains(Slice name) {
        return !names.isEmpty() && slots[seek(name, hasher.of(name) & HASH_BITS)] != 0;
    }

    /** Returns the name's number, which is the former size if the name is new. */
    public int add(Slice name) {
        long hash = hasher.of(name) & HASH_BITS;
        int at = seek(name, hash);
        if (slots[at] != 0) {
            return (int) slots[at] - 1;
        }
        names.add(name.copy());
        slots[at] = hash | names.size();
        if (names.size() > slots.length / 2) {
            grow();
        }
        return names.size() - 1;
    }

    /** The slot that has the name, or else the empty one that would. */
    private int seek(Slice name, long hash) {
        int at = home(hash);
        while (slots[at] != 0
                && ((slots[at] & HASH_BITS) != hash
                        || !names.get((int) slots[at] - 1).equals(name))) {
            at = after(at);
        }
        return at;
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

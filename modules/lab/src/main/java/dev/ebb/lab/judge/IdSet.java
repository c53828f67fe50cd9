package dev.ebb.lab.judge;

import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;

/** A small immutable set of numbers, as a sorted array. The search copies and compares millions of them. */
final class IdSet {
    static final IdSet EMPTY = new IdSet(new int[0]);

    private final int[] ids;

    private IdSet(int[] ids) {
        this.ids = ids;
    }

    int size() {
        return ids.length;
    }

    boolean contains(int id) {
        return Arrays.binarySearch(ids, id) >= 0;
    }

    boolean containsAll(IdSet other) {
        if (other.ids.length > ids.length) {
            return false;
        }
        int i = 0;
        for (int id : other.ids) {
            while (i < ids.length && ids[i] < id) {
                i++;
            }
            if (i == ids.length || ids[i] != id) {
                return false;
            }
        }
        return true;
    }

    void forEach(IntConsumer action) {
        Arrays.stream(ids).forEach(action);
    }

    /** The number must be new to the set. */
    IdSet with(int id) {
        int place = -Arrays.binarySearch(ids, id) - 1;
        int[] more = Arrays.copyOf(ids, ids.length + 1);
        System.arraycopy(ids, place, more, place + 1, ids.length - place);
        more[place] = id;
        return new IdSet(more);
    }

    /** Returns this very set if nothing is removed. */
    IdSet without(IntPredicate isRemoved) {
        int[] kept = new int[ids.length];
        int count = 0;
        for (int id : ids) {
            if (!isRemoved.test(id)) {
                kept[count++] = id;
            }
        }
        return count == ids.length ? this : new IdSet(Arrays.copyOf(kept, count));
    }
}

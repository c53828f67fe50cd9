package dev.ebb.keyspace.lists;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.memory.Memory;
import java.util.Objects;

/** Stands on one element of a list, or past an end. It is good until the list changes. */
public final class ListCursor {
    private final Slice bytes = new Slice();
    private final Slice element = new Slice();
    private Chunks chunks;
    private long chunk;
    private int place;

    ListCursor(Chunks chunks) {
        this.chunks = chunks;
    }

    public boolean hasElement() {
        return chunk != Memory.NULL;
    }

    /** The view is reused. */
    public Slice element() {
        return Elements.get(bytes, place, element);
    }

    public void step(End towards) {
        if (towards == End.RIGHT) {
            place = Elements.next(bytes, place);
        }
        if (place == Elements.edge(bytes, towards)) {
            enter(chunks.beside(chunk, towards));
            place = Elements.edge(bytes, towards.opposite());
        }
        if (towards == End.LEFT && hasElement()) {
            place = Elements.previous(bytes, place);
        }
    }

    /** Goes to an index that exists, from the nearer end of the list and then of the chunk. */
    ListCursor seek(Chunks current, long index) {
        chunks = current;
        long size = chunks.size();
        End from = Objects.checkIndex(index, size) < size / 2 ? End.LEFT : End.RIGHT;
        long distance = from == End.LEFT ? index : size - 1 - index;
        long reached = chunks.outermost(from);
        while (distance >= chunks.count(reached)) {
            distance -= chunks.count(reached);
            reached = chunks.beside(reached, from.opposite());
        }
        enter(reached);
        int count = chunks.count(chunk);
        int before = (int) (from == End.LEFT ? distance : count - 1 - distance);
        place = before <= count / 2
                ? Elements.skip(bytes, End.LEFT, before)
                : Elements.skip(bytes, End.RIGHT, count - before);
        return this;
    }

    long chunk() {
        return chunk;
    }

    /** The place on one side of the element. */
    int place(End side) {
        return side == End.LEFT ? place : Elements.next(bytes, place);
    }

    private void enter(long entered) {
        chunk = entered;
        if (hasElement()) {
            Slice whole = chunks.bytes(chunk);
            bytes.wrap(whole, 0, whole.length());
        }
    }
}

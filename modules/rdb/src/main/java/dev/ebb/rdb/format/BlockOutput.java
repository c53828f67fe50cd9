package dev.ebb.rdb.format;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.Slice;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * An output that is emptied a block at a time, and so stays small whatever is written to it.
 *
 * <p>A huge string from the keyspace is not copied in. The output <em>borrows</em> it: it keeps a view, and later copies
 * one piece of it into each block. The string must not change while {@link #isBorrowing()} is true. It goes to the file
 * uncompressed, because a compressed string has to start with its packed length.
 */
public final class BlockOutput extends RdbOutput {
    /** @param position how many of the output's own bytes, taken or not, come before it */
    private record Borrowed(long position, Slice rest) {}

    private final Deque<Borrowed> borrowed = new ArrayDeque<>();
    private final ChunkPool pool;
    private final int hugeBytes;
    private long takenBytes;

    /** @param hugeBytes a string that is longer is borrowed, and leaves in pieces of this size */
    public BlockOutput(ChunkPool pool, int sliceBytes, int hugeBytes) {
        super(sliceBytes);
        this.pool = pool;
        this.hugeBytes = hugeBytes;
    }

    @Override
    public void string(Slice bytes) {
        if (canBorrow(bytes)) {
            length(bytes.length());
            bytes(bytes);
        } else {
            super.string(bytes);
        }
    }

    @Override
    public void bytes(Slice part) {
        if (canBorrow(part)) {
            borrowed.add(new Borrowed(takenBytes + size(), part.part(0, part.length())));
        } else {
            super.bytes(part);
        }
    }

    public boolean isBorrowing() {
        return !borrowed.isEmpty();
    }

    /** Whether there is a block to take. */
    public boolean hasBytes() {
        return !isEmpty() || isBorrowing();
    }

    /** Removes the bytes up to the next borrowed string, or else the next piece of that string. */
    public RdbBlock takeBlock() {
        ByteChain bytes = new ByteChain(pool, Purpose.SNAPSHOT);
        Borrowed next = borrowed.peek();
        if (next != null && next.position == takenBytes) {
            Slice rest = next.rest;
            int count = Math.min(hugeBytes, rest.length());
            bytes.append(rest.part(0, count));
            if (rest.wrap(rest, count, rest.length() - count).isEmpty()) {
                borrowed.remove();
            }
            return new RdbBlock(bytes, new int[0]);
        }
        int count = next == null ? size() : (int) (next.position - takenBytes);
        bytes.append(array(), 0, count);
        takenBytes += count;
        return new RdbBlock(bytes, removeWithLongStrings(count));
    }

    /** Takes the next block in place of another output's contents, for a caller that needs no queue. */
    public void moveBlockTo(RdbOutput target) {
        RdbBlock block = takeBlock();
        try {
            block.copyTo(target);
        } finally {
            block.release();
        }
    }

    /** Bytes on the heap are in a codec's scratch space, which is about to be reused. */
    private boolean canBorrow(Slice bytes) {
        return bytes.length() > hugeBytes && bytes.address() != 0;
    }
}

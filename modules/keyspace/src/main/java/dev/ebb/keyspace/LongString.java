package dev.ebb.keyspace;

import dev.ebb.base.buffers.Loan;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.memory.Allocator;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.memory.SizeClasses;
import java.util.Objects;

/**
 * The one block of a linked string.
 *
 * <pre>
 * | length: 4 | unused: 4 | bytes |
 * </pre>
 *
 * <p>A record holds its key's name, so RENAME and MOVE write a new one. A long string is linked so that they have only
 * the link to copy. A reply can borrow the block, which from then on is copied before it is changed.
 */
public final class LongString {
    private static final int HEADER_BYTES = 8;

    private LongString() {}

    /** Points the view at the string's bytes, and returns it. */
    public static Slice bytes(Memory memory, long block, Slice view) {
        return memory.view(block, HEADER_BYTES, memory.getInt(block, 0), view);
    }

    public static Loan lend(Memory memory, long block) {
        return memory.lend(block, HEADER_BYTES, memory.getInt(block, 0));
    }

    /**
     * Gives a string another length and keeps its first bytes. It links a packed one, and may move a linked one. No
     * reply shares its block afterwards. If there is no memory for a new block, the key does not count as changed.
     */
    public static void resize(Entry entry, int length, Slice kept) {
        if (suits(entry, length)) {
            entry.beginChange();
            entry.memory().putInt(entry.root(), 0, length);
            return;
        }
        // The entry owns the block only after a snapshot has seen the old value, which must not seem twice as big.
        long block = create(entry.account(), length, kept);
        entry.beginChange();
        entry.adopt(block);
        if (entry.isLinked()) {
            entry.free(entry.root());
            entry.root(block);
            return;
        }
        try {
            entry.link(block);
        } catch (MemoryExhaustedException e) {
            entry.free(block);
            throw e;
        }
    }

    /** Drops the end of a string that has just been resized, and keeps its block, so that it can grow there again. */
    public static void shorten(Entry entry, int length) {
        Objects.checkIndex(length, entry.memory().getInt(entry.root(), 0) + 1);
        entry.memory().putInt(entry.root(), 0, length);
    }

    /** Whether a string can take this length where it is: its block has the right size, and is not lent. */
    static boolean suits(Entry string, int length) {
        return string.isLinked()
                && string.ownedBytes() == SizeClasses.round(Math.addExact(HEADER_BYTES, length))
                && !string.memory().isLent(string.root());
    }

    /** Replaces the bytes of a changing string whose block {@link #suits} the new ones. */
    static void overwrite(Entry string, Slice bytes) {
        fill(string.memory(), string.root(), bytes.length(), bytes);
    }

    static long create(Allocator owner, int length, Slice firstBytes) {
        long block = owner.allocate(Math.addExact(HEADER_BYTES, length));
        fill(owner.memory(), block, length, firstBytes);
        return block;
    }

    private static void fill(Memory memory, long block, int length, Slice firstBytes) {
        memory.putInt(block, 0, length);
        firstBytes.copyToCold(memory.buffer(block), Memory.offset(block) + HEADER_BYTES);
    }
}

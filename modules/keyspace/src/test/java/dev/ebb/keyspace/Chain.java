package dev.ebb.keyspace;

import dev.ebb.keyspace.memory.Memory;

/** A linked type for tests: a list of blocks, each of which holds the next one's reference and one letter. */
public final class Chain extends Value {
    public static final ValueType<Chain> TYPE = new ValueType<>(7, "chain", Chain.class, Chain::new);
    public static final int BLOCK_BYTES = 16 * 1024;

    /** So many letters make a value big. */
    public static final int BIG_LETTERS = 17;

    private static final int LETTER = Long.BYTES;

    private Chain(Entry entry) {
        super(entry);
    }

    /** Puts the letters in front. */
    public void push(String letters) {
        entry.beginChange();
        for (int i = letters.length() - 1; i >= 0; i--) {
            long block = entry.allocate(BLOCK_BYTES);
            entry.memory().putLong(block, 0, first());
            entry.memory().putInt(block, LETTER, letters.charAt(i));
            entry.link(block);
        }
    }

    public void pop() {
        entry.beginChange();
        disposeSome();
    }

    public String letters() {
        StringBuilder letters = new StringBuilder();
        for (long block = first(); block != Memory.NULL; block = next(block)) {
            letters.append((char) entry.memory().getInt(block, LETTER));
        }
        return letters.toString();
    }

    @Override
    public String encoding() {
        return "chain";
    }

    @Override
    protected boolean isSpent() {
        return first() == Memory.NULL;
    }

    @Override
    protected boolean disposeSome() {
        long block = first();
        if (block != Memory.NULL) {
            entry.root(next(block));
            entry.free(block);
        }
        return isSpent();
    }

    /** The cursor counts blocks. */
    @Override
    protected long relocateSome(long cursor) {
        if (cursor == 0) {
            entry.root(entry.relocate(first()));
            return 1;
        }
        long before = first();
        for (int i = 1; i < cursor && before != Memory.NULL; i++) {
            before = next(before);
        }
        if (before == Memory.NULL || next(before) == Memory.NULL) {
            return 0;
        }
        entry.memory().putLong(before, 0, entry.relocate(next(before)));
        return cursor + 1;
    }

    private long first() {
        return entry.isLinked() ? entry.root() : Memory.NULL;
    }

    private long next(long block) {
        return entry.memory().getLong(block, 0);
    }
}

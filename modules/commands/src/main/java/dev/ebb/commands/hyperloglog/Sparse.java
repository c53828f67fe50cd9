package dev.ebb.commands.hyperloglog;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.CommandException;

/**
 * A working copy of a sketch whose registers are runs of equal ranks. Lengths and ranks are stored less one.
 *
 * <pre>
 * | 00 length: 6 |             up to 64 empty registers
 * | 01 length: 14 |            up to all of them
 * | 1 rank: 5 length: 2 |      up to 4 of a rank up to 32
 * </pre>
 *
 * <p>The same registers can be cut into runs in many ways. They are cut as Redis cuts them, so that a replica of either
 * kind that repeats PFADD ends with the same string.
 */
final class Sparse {
    enum Outcome {
        UNCHANGED,
        RAISED,
        NEEDS_DENSE
    }

    private static final int RANKED = 0x80;
    private static final int LONG_EMPTY = 0x40;
    private static final int MAX_SHORT_EMPTY = 64;
    private static final int MAX_RANKED = 4;
    private static final int MAX_RANK = 32;
    /** How many runs around a change are looked at for joining. */
    private static final int JOIN_STEPS = 5;

    private final ByteSink sketch = new ByteSink();
    private final ByteSink replacement = new ByteSink();
    private final Slice view = new Slice();

    static Slice empty() {
        ByteSink sketch = new ByteSink();
        Header.appendSparse(sketch);
        appendRun(sketch, 0, Registers.COUNT);
        return sketch.view();
    }

    /** Takes a copy of a sketch, and refuses one whose runs don't add up to the registers. */
    Sparse load(Slice stored) {
        if (stored.length() > Header.BYTES + 2 * Registers.COUNT) {
            throw corrupted();
        }
        sketch.clear();
        sketch.append(stored);
        int registers = 0;
        int at = Header.BYTES;
        for (; at < sketch.size() && at + widthAt(at) <= sketch.size(); at += widthAt(at)) {
            registers += lengthAt(at);
        }
        if (registers != Registers.COUNT || at != sketch.size()) {
            throw corrupted();
        }
        return this;
    }

    Slice bytes() {
        return view.wrap(sketch.array(), 0, sketch.size());
    }

    void mergeInto(Registers registers) {
        int first = 0;
        for (int at = Header.BYTES; at < sketch.size(); at += widthAt(at)) {
            int end = first + lengthAt(at);
            for (int index = first; index < end && rankAt(at) > 0; index++) {
                registers.raise(index, rankAt(at));
            }
            first = end;
        }
    }

    Outcome raise(int index, int rank, long maxBytes) {
        if (rank > MAX_RANK) {
            return Outcome.NEEDS_DENSE;
        }
        int previous = Header.BYTES;
        int at = Header.BYTES;
        int before = index;
        for (int length = lengthAt(at); before >= length; length = lengthAt(at)) {
            before -= length;
            previous = at;
            at += widthAt(at);
        }
        if (rankAt(at) >= rank) {
            return Outcome.UNCHANGED;
        }
        replacement.clear();
        appendRun(replacement, rankAt(at), before);
        appendRun(replacement, rank, 1);
        appendRun(replacement, rankAt(at), lengthAt(at) - before - 1);
        int growth = replacement.size() - widthAt(at);
        if (growth > 0 && sketch.size() + growth > maxBytes) {
            return Outcome.NEEDS_DENSE;
        }
        replace(at, widthAt(at));
        joinRuns(previous);
        return Outcome.RAISED;
    }

    private void joinRuns(int from) {
        int at = from;
        for (int step = 0; step < JOIN_STEPS && at + 1 < sketch.size(); step++) {
            if (rankAt(at) > 0 && rankAt(at) == rankAt(at + 1) && lengthAt(at) + lengthAt(at + 1) <= MAX_RANKED) {
                replacement.clear();
                appendRun(replacement, rankAt(at), lengthAt(at) + lengthAt(at + 1));
                replace(at, 2);
            } else {
                at += widthAt(at);
            }
        }
    }

    private void replace(int at, int removedBytes) {
        int tailBytes = sketch.size() - at - removedBytes;
        int tailAt = at + replacement.size();
        sketch.claim(replacement.size());
        System.arraycopy(sketch.array(), at + removedBytes, sketch.array(), tailAt, tailBytes);
        System.arraycopy(replacement.array(), 0, sketch.array(), at, replacement.size());
        sketch.truncate(tailAt + tailBytes);
    }

    private static void appendRun(ByteSink runs, int rank, int length) {
        if (length == 0) {
            return;
        }
        if (rank > 0) {
            runs.append(RANKED | ((rank - 1) * MAX_RANKED + length - 1));
        } else if (length <= MAX_SHORT_EMPTY) {
            runs.append(length - 1);
        } else {
            runs.appendBigEndian((LONG_EMPTY << Byte.SIZE) | (length - 1), 2);
        }
    }

    private int widthAt(int at) {
        return (byteAt(at) & (RANKED | LONG_EMPTY)) == LONG_EMPTY ? 2 : 1;
    }

    private int rankAt(int at) {
        return byteAt(at) < RANKED ? 0 : 1 + (byteAt(at) - RANKED) / MAX_RANKED;
    }

    private int lengthAt(int at) {
        int first = byteAt(at);
        if (first >= RANKED) {
            return 1 + first % MAX_RANKED;
        }
        return 1 + (first < LONG_EMPTY ? first : ((first - LONG_EMPTY) << Byte.SIZE) | byteAt(at + 1));
    }

    private int byteAt(int at) {
        return sketch.array()[at] & 0xff;
    }

    private static CommandException corrupted() {
        return new CommandException("INVALIDOBJ Corrupted HLL object detected");
    }
}

package dev.ebb.commands.bitmaps;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;

/** A start and an end, both included, that count in bytes or bits, and from the string's end when negative. */
record BitRange(long start, long end, int unitBits) {
    static final BitRange ALL = new BitRange(0, -1, Byte.SIZE);

    /** Reads BYTE or BIT, if there is a word at the index. */
    static int unitBits(Call call, int index) {
        if (index >= call.size() || call.is(index, "byte")) {
            return Byte.SIZE;
        }
        if (!call.is(index, "bit")) {
            throw Errors.syntax();
        }
        return 1;
    }

    long firstBit(Slice bytes) {
        return Math.min(resolve(start, bytes), units(bytes)) * unitBits;
    }

    /** The bit after the last. */
    long endBit(Slice bytes) {
        return (Math.min(resolve(end, bytes), units(bytes) - 1) + 1) * unitBits;
    }

    private long resolve(long position, Slice bytes) {
        return position < 0 ? Math.max(0, position + units(bytes)) : position;
    }

    private long units(Slice bytes) {
        return (long) bytes.length() * Byte.SIZE / unitBits;
    }
}

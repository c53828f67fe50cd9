package dev.ebb.commands.hyperloglog;

import dev.ebb.base.bytes.Slice;

/** Appleby's MurmurHash64A with the seed that Redis uses, as sketches merge only if their elements hashed alike. */
final class ElementHash {
    private static final long SEED = 0xadc83b19L;
    private static final long MULTIPLIER = 0xc6a4a7935bd1e995L;
    private static final int SHIFT = 47;

    private ElementHash() {}

    static long of(Slice element) {
        int length = element.length();
        long hash = SEED ^ (length * MULTIPLIER);
        int at = 0;
        for (; at <= length - Long.BYTES; at += Long.BYTES) {
            hash = (hash ^ (fold(element.longAt(at) * MULTIPLIER) * MULTIPLIER)) * MULTIPLIER;
        }
        if (at < length) {
            hash = (hash ^ element.littleEndianAt(at, length - at)) * MULTIPLIER;
        }
        return fold(fold(hash) * MULTIPLIER);
    }

    private static long fold(long word) {
        return word ^ (word >>> SHIFT);
    }
}

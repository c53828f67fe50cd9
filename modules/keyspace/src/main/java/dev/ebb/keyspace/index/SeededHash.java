package dev.ebb.keyspace.index;

import dev.ebb.base.bytes.Slice;
import java.util.random.RandomGenerator;

/**
 * Hashes bytes by folded 128-bit multiplication, 16 bytes a step. Both factors of every product are masked with secrets
 * that a server draws at start, so a client can't choose keys that collide.
 */
public final class SeededHash {
    private static final int STEP = 2 * Long.BYTES;

    private final long left;
    private final long right;
    private final long last;

    public SeededHash(RandomGenerator random) {
        left = random.nextLong();
        right = random.nextLong();
        last = random.nextLong();
    }

    public long of(Slice bytes) {
        long known = bytes.knownHash();
        return known != 0 ? known : compute(bytes);
    }

    /** Hashes a word of a request, and leaves the result in its view for the look-up that is to come. */
    public long remember(Slice word) {
        long hash = compute(word);
        word.rememberHash(hash);
        return hash;
    }

    private long compute(Slice bytes) {
        int length = bytes.length();
        long state = right;
        long first;
        long second;
        if (length >= Long.BYTES) {
            for (int at = 0; at < length - STEP; at += STEP) {
                state = fold(bytes.longAt(at) ^ left, bytes.longAt(at + Long.BYTES) ^ state);
            }
            first = bytes.longAt(Math.max(0, length - STEP));
            second = bytes.longAt(length - Long.BYTES);
        } else {
            first = bytes.littleEndianAt(0, length);
            second = 0;
        }
        return fold(fold(first ^ left, second ^ state) ^ last, left ^ length);
    }

    private static long fold(long one, long other) {
        return one * other ^ Math.multiplyHigh(one, other);
    }
}

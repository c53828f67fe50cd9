package dev.ebb.rdb.format;

import dev.ebb.base.bytes.Slice;
import java.util.function.Consumer;

/**
 * Reads ahead in an RDB file for the names of keys, so that the cache can be warmed for them. It understands only
 * keys that hold short strings, and stops at anything else. A wrong guess is harmless: it warms the wrong memory.
 */
final class KeyScout {
    private static final int DEADLINE = 0xfc;
    private static final int STRING = 0;

    /** Enough for a deadline, a type and two lengths. */
    private static final int FRAME_BYTES = 16;

    private final Slice key = new Slice();

    /** Returns how many it has found. */
    int find(byte[] bytes, int from, int end, int limit, Consumer<Slice> keys) {
        int found = 0;
        for (int at = from; found < limit && at < end - FRAME_BYTES; found++) {
            at += (bytes[at] & 0xff) == DEADLINE ? 1 + Long.BYTES : 0;
            int keyLength = bytes[at + 1] & 0xff;
            int valueAt = at + 2 + keyLength;
            if (bytes[at] != STRING || keyLength >= Prefix.BITS_14 || valueAt >= end - 2) {
                break;
            }
            keys.accept(key.wrap(bytes, at + 2, keyLength));
            at = endOfString(bytes, valueAt, end);
        }
        return found;
    }

    private static int endOfString(byte[] bytes, int at, int end) {
        int first = bytes[at] & 0xff;
        if (first < Prefix.BITS_14) {
            return at + 1 + first;
        }
        if (first < Prefix.BITS_32) {
            return at + 2 + (((first - Prefix.BITS_14) << 8) | (bytes[at + 1] & 0xff));
        }
        return first >= Prefix.INT_8 && first <= Prefix.INT_32 ? at + 1 + (1 << (first - Prefix.INT_8)) : end;
    }
}

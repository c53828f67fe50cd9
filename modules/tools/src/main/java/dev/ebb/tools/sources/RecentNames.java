package dev.ebb.tools.sources;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;

/**
 * The latest names that a SCAN has given, by which its repeats are recognized in bounded memory.
 *
 * <p>A SCAN repeats keys when the table shrinks, because the bucket at the cursor then takes in neighbours that were
 * visited already. Those were visited last, so a repeat is missed only if the table shrinks by a factor of about
 * {@link #MAX_NAMES} between two calls.
 */
final class RecentNames {
    private static final int MAX_NAMES = 50_000;
    private static final long MAX_BYTES = 16 << 20;

    private final Set<Slice> names = new HashSet<>();
    private final Queue<Slice> oldestFirst = new ArrayDeque<>();
    private long bytes;

    /** Returns false for a repeat. */
    boolean add(Slice name) {
        if (!names.add(name)) {
            return false;
        }
        oldestFirst.add(name);
        bytes += name.length();
        while (names.size() > MAX_NAMES || bytes > MAX_BYTES) {
            Slice oldest = oldestFirst.remove();
            names.remove(oldest);
            bytes -= oldest.length();
        }
        return true;
    }
}

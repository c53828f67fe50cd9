package dev.ebb.commands.tracking;

import dev.ebb.base.bytes.Slice;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** Questions about prefixes of keys. */
final class Prefixes {
    private Prefixes() {}

    static boolean begins(Slice text, Slice prefix) {
        return prefix.length() <= text.length() && text.part(0, prefix.length()).equals(prefix);
    }

    /**
     * Returns a member of the set that starts with the prefix, or with which the prefix starts. The members do not
     * overlap each other, so only the prefix's two neighbours in sorted order need checking.
     */
    static @Nullable Slice overlapping(NavigableSet<Slice> disjoint, Slice prefix) {
        Slice before = disjoint.floor(prefix);
        if (before != null && begins(prefix, before)) {
            return before;
        }
        Slice after = disjoint.higher(prefix);
        return after != null && begins(after, prefix) ? after : null;
    }
}

package dev.ebb.scripting.vm;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/**
 * The part of a table whose keys are long strings: a chained hash table, traversed in the order of insertion.
 *
 * <p>A script may remove a key and then ask for the one after it. So a removed entry lets go of its key and value, but
 * keeps its place and its 64-bit hash, by which the key is recognized. Removed entries are dropped when a new key finds
 * the table full, as Lua does not define a traversal during which keys are added.
 */
final class LongKeys {
    private static final long ODD_MULTIPLIER = 0x9e3779b97f4a7c15L;
    private static final int ENTRY_BYTES = 48;

    private static final class Entry {
        final long hash;

        @Nullable
        LuaString key;

        LuaValue value = LuaValue.NIL;
        int position;

        @Nullable
        Entry nextInBucket;

        Entry(long hash) {
            this.hash = hash;
        }
    }

    private final List<Entry> entries = new ArrayList<>();
    private @Nullable Entry[] buckets = new Entry[2];

    /** Saves hashing a key again when it is read and then written, or when a traversal goes on from it. */
    private @Nullable Entry recent;

    LuaValue get(LuaString key) {
        Entry entry = find(key);
        return entry == null ? LuaValue.NIL : entry.value;
    }

    void put(LuaString key, LuaValue value) {
        Entry entry = find(key);
        if (entry == null && !value.isnil()) {
            entry = add(hash(key));
        }
        if (entry != null) {
            entry.key = value.isnil() ? null : key;
            entry.value = value;
        }
    }

    Varargs first() {
        return from(0);
    }

    Varargs after(LuaString key) {
        Entry entry = find(key);
        if (entry == null) {
            throw ScriptError.of("invalid key to 'next'");
        }
        return from(entry.position + 1);
    }

    long bytes() {
        return Meter.TABLE_BYTES + (long) ENTRY_BYTES * entries.size();
    }

    /** The most entries that a look-up has to pass. */
    int longestChain() {
        int[] lengths = new int[buckets.length];
        entries.forEach(entry -> lengths[bucketOf(entry.hash)]++);
        return IntStream.of(lengths).max().orElse(0);
    }

    private Varargs from(int position) {
        for (int i = position; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            if (entry.key != null) {
                recent = entry;
                return LuaValue.varargsOf(entry.key, entry.value);
            }
        }
        return LuaValue.NIL;
    }

    /** The key's entry, or else one from which it was removed. */
    @SuppressWarnings("ReferenceEquality") // Only the very same string can be recognized without reading it.
    private @Nullable Entry find(LuaString key) {
        if (recent != null && recent.key == key) {
            return recent;
        }
        long hash = hash(key);
        Entry removed = null;
        for (Entry entry = buckets[bucketOf(hash)]; entry != null; entry = entry.nextInBucket) {
            if (entry.hash == hash && entry.key == null) {
                removed = entry;
            } else if (entry.hash == hash && entry.key != null && Strings.compare(entry.key, key) == 0) {
                recent = entry;
                return entry;
            }
        }
        return removed;
    }

    private Entry add(long hash) {
        if (entries.size() == buckets.length) {
            rebuild();
        }
        Entry entry = new Entry(hash);
        entries.add(entry);
        link(entry, entries.size() - 1);
        return entry;
    }

    /** Leaves at least a third of the room free, so that its cost is spread over the additions that fill it. */
    private void rebuild() {
        int live = (int) entries.stream().filter(entry -> entry.key != null).count();
        // Whatever can fail for want of memory comes before the first change.
        Entry[] fresh = new Entry[2 * Integer.highestOneBit(live + live / 2 + 1)];
        entries.removeIf(entry -> entry.key == null);
        buckets = fresh;
        for (int i = 0; i < entries.size(); i++) {
            link(entries.get(i), i);
        }
    }

    private void link(Entry entry, int position) {
        int bucket = bucketOf(entry.hash);
        entry.position = position;
        entry.nextInBucket = buckets[bucket];
        buckets[bucket] = entry;
    }

    private int bucketOf(long hash) {
        return (int) hash & (buckets.length - 1);
    }

    /** Folds in eight bytes at a time. The last eight may overlap those before them. */
    private static long hash(LuaString key) {
        Slice bytes = Strings.view(key);
        int last = bytes.length() - Long.BYTES;
        long hash = bytes.length();
        for (int at = 0; at < last; at += Long.BYTES) {
            hash = mix(hash ^ bytes.longAt(at));
        }
        return mix(mix(hash ^ bytes.longAt(last)));
    }

    private static long mix(long bits) {
        return (bits * ODD_MULTIPLIER) ^ Math.multiplyHigh(bits, ODD_MULTIPLIER);
    }
}

package dev.ebb.tools.diff;

import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Syntaxes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The outcome of a {@link DataComparison}. It counts every key that differs, and names only the first few. */
public final class Differences {
    private final NavigableMap<KeyName, Set<Mismatch>> named = new TreeMap<>();
    private final Map<Mismatch, Long> counts = new EnumMap<>(Mismatch.class);
    private final Set<Mismatch> tolerated;
    private final int maxNamed;
    private long count;
    private long keysInA;
    private long keysInB;
    private long expiredKeys;

    Differences(Set<Mismatch> tolerated, int maxNamed) {
        this.tolerated = tolerated;
        this.maxNamed = maxNamed;
    }

    /** How many keys differ. */
    public long count() {
        return count;
    }

    public long count(Mismatch mismatch) {
        return counts.getOrDefault(mismatch, 0L);
    }

    /** The first of them, by database and name. */
    public SortedMap<KeyName, Set<Mismatch>> named() {
        return Collections.unmodifiableSortedMap(named);
    }

    public long keysInA() {
        return keysInA;
    }

    public long keysInB() {
        return keysInB;
    }

    /** How many keys were past their deadline on either side, and so counted as absent there. */
    public long expiredKeys() {
        return expiredKeys;
    }

    /** A line for each key that is named, and one for the rest. Keys are quoted, so none can forge a line. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        named.forEach((name, mismatches) -> lines.add("db" + name.database() + " " + Words.quoteIfNeeded(name.key())
                + ": " + mismatches.stream().map(Syntaxes::spell).collect(Collectors.joining(", "))));
        if (count > named.size() && !named.isEmpty()) {
            lines.add(String.format(Locale.ROOT, "... and %,d more", count - named.size()));
        }
        return lines;
    }

    public String summary() {
        if (count <= 1) {
            return count == 0 ? "No key differs" : "1 key differs";
        }
        return String.format(Locale.ROOT, "%,d keys differ", count);
    }

    /** Counts a key, given as it was stored and as it is once expired data is left out. */
    void countKey(KeyPair stored, KeyPair current) {
        keysInA += current.a() == null ? 0 : 1;
        keysInB += current.b() == null ? 0 : 1;
        if ((stored.a() != null && current.a() == null) || (stored.b() != null && current.b() == null)) {
            expiredKeys++;
        }
    }

    void add(KeyName name, Set<Mismatch> mismatches) {
        mismatches.forEach(mismatch -> counts.merge(mismatch, 1L, Long::sum));
        if (tolerated.containsAll(mismatches)) {
            return;
        }
        count++;
        named.put(name, mismatches);
        if (named.size() > maxNamed) {
            named.pollLastEntry();
        }
    }
}

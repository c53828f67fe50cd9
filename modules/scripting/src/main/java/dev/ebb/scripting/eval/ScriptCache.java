package dev.ebb.scripting.eval;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.scripting.run.Script;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compiled scripts by SHA-1. As in Redis, only the 500 most recently used of those that came by EVAL are kept. Those
 * that came by SCRIPT LOAD go only when the cache is full of them, and clients answer NOSCRIPT by sending them again.
 */
public final class ScriptCache {
    private static final int MAX_EVALUATED = 500;
    private static final long SCATTER = 0x9e3779b97f4a7c15L;
    private static final int SCRIPT_BYTES = 1024;
    private static final int BYTES_PER_SOURCE_BYTE = 4;

    private record Cached(Script script, Slice source) {
        long bytes() {
            return charge(1, source.length());
        }
    }

    /** A SHA-1 in lower-case hexadecimal. Its digits are random already, so the first eight serve as its hash. */
    private record Name(Slice digits) {
        static Name of(String sha) {
            return new Name(Slice.of(sha));
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Name name && digits.equals(name.digits);
        }

        @Override
        public int hashCode() {
            return digits.length() < Long.BYTES ? 0 : Long.hashCode(digits.longAt(0) * SCATTER);
        }
    }

    private final Map<Name, Cached> loaded = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Name, Cached> evaluated = new LinkedHashMap<>(16, 0.75f, true);
    private final Directive<Long> capacity;
    private final Counter evictions;
    private Function<String, @Nullable Slice> fallback = sha -> null;
    private long bytes;

    public ScriptCache(Directives directives, Statistics statistics) {
        capacity = directives.size(
                "lua-cache-size",
                32 << 20,
                SCRIPT_BYTES,
                "The most Java heap for cached scripts. Past it, the least recently used are forgotten.");
        evictions = statistics.counter("evicted_scripts");
        statistics.add(
                Section.MEMORY,
                report -> report.size("used_memory_lua", bytes)
                        .field("number_of_cached_scripts", (long) loaded.size() + evaluated.size()));
    }

    /** @param sources gives, by its SHA-1, a script that counts as loaded though it may not be here */
    public void fallBackOn(Function<String, @Nullable Slice> sources) {
        fallback = sources;
    }

    /** Of the scripts that came by SCRIPT LOAD. */
    public List<Slice> loadedSources() {
        return loaded.values().stream().map(Cached::source).toList();
    }

    /** Whether there is room for so many scripts, whose sources have this length in all. */
    public boolean couldHold(long scripts, long sourceBytes) {
        return charge(scripts, sourceBytes) <= capacity.get();
    }

    /** The source of a script that {@link #find} may lack, and that can be added. */
    @Nullable
    Slice findElsewhere(String sha) {
        return fallback.apply(sha);
    }

    /** Finds a script by a client's word, in any letter case. Nearly all clients send lower case, which needs no copy. */
    @Nullable
    Script find(Slice sha) {
        Script script = find(new Name(sha));
        return script != null ? script : find(sha.keyword());
    }

    @Nullable
    Script find(String sha) {
        return find(Name.of(sha));
    }

    private @Nullable Script find(Name name) {
        Cached cached = loaded.get(name);
        cached = cached == null ? evaluated.get(name) : cached;
        return cached == null ? null : cached.script;
    }

    /** Adds a script that is not here. */
    void add(Script script, Slice source) {
        Cached cached = new Cached(script, source.copy());
        if (evaluated.size() == MAX_EVALUATED) {
            evictFrom(evaluated);
        }
        while (bytes > 0 && bytes + cached.bytes() > capacity.get()) {
            evictFrom(evaluated.isEmpty() ? loaded : evaluated);
        }
        evaluated.put(Name.of(script.name()), cached);
        bytes += cached.bytes();
    }

    /** Counts a script among those that came by SCRIPT LOAD. */
    void keep(String sha) {
        Cached cached = evaluated.remove(Name.of(sha));
        if (cached != null) {
            loaded.put(Name.of(sha), cached);
        }
    }

    public void clear() {
        loaded.clear();
        evaluated.clear();
        bytes = 0;
    }

    private static long charge(long scripts, long sourceBytes) {
        return SCRIPT_BYTES * scripts + BYTES_PER_SOURCE_BYTE * sourceBytes;
    }

    private void evictFrom(Map<Name, Cached> scripts) {
        Iterator<Cached> oldest = scripts.values().iterator();
        bytes -= oldest.next().bytes();
        oldest.remove();
        evictions.increment();
    }
}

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
    private static final int SCRIPT_BYTES = 1024;
    private static final int BYTES_PER_SOURCE_BYTE = 4;

    private record Cached(Script script, Slice source) {
        long bytes() {
            return charge(1, source.length());
        }
    }

    private final Map<String, Cached> loaded = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<String, Cached> evaluated = new LinkedHashMap<>(16, 0.75f, true);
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

    @Nullable
    Script find(String sha) {
        Cached cached = loaded.get(sha);
        cached = cached == null ? evaluated.get(sha) : cached;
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
        evaluated.put(script.name(), cached);
        bytes += cached.bytes();
    }

    /** Counts a script among those that came by SCRIPT LOAD. */
    void keep(String sha) {
        Cached cached = evaluated.remove(sha);
        if (cached != null) {
            loaded.put(sha, cached);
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

    private void evictFrom(Map<String, Cached> scripts) {
        Iterator<Cached> oldest = scripts.values().iterator();
        bytes -= oldest.next().bytes();
        oldest.remove();
        evictions.increment();
    }
}

package dev.ebb.tools.recovery;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What became of the keys that were to be put back. Each is counted under exactly one outcome. */
public final class RestoreTally {
    private static final int MAX_REASONS = 20;
    private static final int MAX_NAMES = 10;

    public enum Fate {
        RESTORED,
        /** The target has a key of that name, and keeps it. */
        EXISTING,
        EXPIRED,
        REFUSED,
        /** It was on its way when a connection failed. */
        UNKNOWN,
        UNSENT
    }

    /** @param names of the first few, quoted */
    public record Refusal(long keys, List<String> names) {}

    private final Map<Fate, Long> counts = new EnumMap<>(Fate.class);
    private final Map<String, Refusal> refusals = new LinkedHashMap<>();
    private long locks;
    private @Nullable String failure;
    private @Nullable Instant dataTime;

    public long count(Fate fate) {
        return counts.getOrDefault(fate, 0L);
    }

    public long total() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** By their reasons. */
    public Map<String, Refusal> refusals() {
        return Collections.unmodifiableMap(refusals);
    }

    /** How many of the restored keys were locks, and are plain strings now. */
    public long locks() {
        return locks;
    }

    /** Why the work ended early, or null. */
    public @Nullable String failure() {
        return failure;
    }

    /** When the source's data last changed, up to the chosen moment. It is null unless that is a log with times. */
    public @Nullable Instant dataTime() {
        return dataTime;
    }

    public boolean isSuccess() {
        return failure == null && refusals.isEmpty();
    }

    void add(Fate fate, long keys) {
        counts.merge(fate, keys, Long::sum);
    }

    /** Each shard has a log of its own, and the latest change counts. */
    void noteDataTime(Instant lastChange) {
        dataTime = dataTime == null || lastChange.isAfter(dataTime) ? lastChange : dataTime;
    }

    void addRestored(boolean wasLock) {
        add(Fate.RESTORED, 1);
        locks += wasLock ? 1 : 0;
    }

    void refuse(int database, Slice key, String reason) {
        add(Fate.REFUSED, 1);
        String heading = refusals.size() < MAX_REASONS || refusals.containsKey(reason) ? reason : "other errors";
        Refusal known = refusals.getOrDefault(heading, new Refusal(0, new ArrayList<>()));
        if (known.names().size() < MAX_NAMES) {
            known.names().add(Words.quote(key) + (database == 0 ? "" : " in database " + database));
        }
        refusals.put(heading, new Refusal(known.keys() + 1, known.names()));
    }

    void fail(String why, long unsentKeys) {
        failure = why;
        add(Fate.UNSENT, unsentKeys);
    }
}

package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a log has done to the keys of one name, in any database. */
public final class KeyChanges {
    public enum Effect {
        /** The log's base held the key. That is no command, and no change. */
        IN_BASE,
        CREATED,
        CHANGED,
        DELETED,
        EXPIRED,
        /** The base that follows a gap in the history holds the key, which may have changed in the gap. */
        PRESENT_AFTER_GAP,
        /** The key was there before a gap, and the base that follows it lacks the key. */
        GONE_AFTER_GAP
    }

    /**
     * @param time null if the log doesn't say
     * @param command its words, quoted where needed and cut short if long; empty if the effect comes from a base
     * @param deadline the key's, after the command; null if it has none, or is gone
     */
    public record Change(
            @Nullable Instant time,
            int database,
            Effect effect,
            String command,
            @Nullable Instant deadline) {}

    private static final int MAX_CHANGES = 100_000;

    private final Deque<Change> changes = new ArrayDeque<>();
    private final Slice key;
    private List<Change> base = List.of();
    private long count;

    KeyChanges(Slice key) {
        this.key = key;
    }

    /** In double quotes and escaped, unless it is one plain word. */
    public String name() {
        return Words.quoteIfNeeded(key);
    }

    /** One for each database in which the oldest base held the key. */
    public List<Change> base() {
        return base;
    }

    public long changeCount() {
        return count;
    }

    /** Oldest first. They are all, unless there are very many. */
    public List<Change> latestChanges() {
        return List.copyOf(changes);
    }

    Slice key() {
        return key;
    }

    void setBase(List<Change> held) {
        base = held;
    }

    void add(Change change) {
        count++;
        changes.add(change);
        if (changes.size() > MAX_CHANGES) {
            changes.remove();
        }
    }
}

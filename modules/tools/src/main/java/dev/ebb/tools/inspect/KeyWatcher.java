package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.tools.inspect.KeyChanges.Change;
import dev.ebb.tools.inspect.KeyChanges.Effect;
import dev.ebb.tools.sources.Replay;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a log and its replayer, and notes each command that changes one key.
 *
 * <p>It listens to the keyspace, rather than reading the commands' words. So it sees a key that is a command's second,
 * or that a flush or SWAPDB takes along, and it passes over a command that only reads the key or leaves it as it was.
 * To tell the commands of a transaction apart, it holds them until their EXEC, and then applies them singly.
 */
final class KeyWatcher implements Replayer, ChangeListener {
    private static final int MAX_WORDS = 16;
    private static final int MAX_WORD_BYTES = 100;

    /** In each database that holds the key, its deadline or {@link Database#NO_DEADLINE}. */
    private final Map<Integer, Long> held = new TreeMap<>();

    /** The databases in which the running command may have changed the key. */
    private final Set<Integer> touched = new TreeSet<>();

    private final OfflineStore store;
    private final Keyspace keyspace;
    private final Replayer replayer;
    private final KeyChanges history;
    private final Replay replay;

    /** If this log follows a gap in the history, the databases that held the key before the gap. */
    private final @Nullable Set<Integer> heldBeforeGap;

    private @Nullable List<Request> transaction;
    private @Nullable Map<Integer, Long> heldInBase;
    private boolean hasHeardOfChange;

    KeyWatcher(
            OfflineStore store,
            Replayer replayer,
            KeyChanges history,
            Replay replay,
            @Nullable Set<Integer> heldBeforeGap) {
        this.store = store;
        this.replayer = replayer;
        this.history = history;
        this.replay = replay;
        this.heldBeforeGap = heldBeforeGap;
        keyspace = store.keyspace();
    }

    boolean hasPassedBase() {
        return heldInBase != null;
    }

    /** The databases that hold the key, as far as the log has been read. */
    Set<Integer> databasesWithKey() {
        noteBase();
        return Set.copyOf(held.keySet());
    }

    List<Change> base() {
        return noteBase().entrySet().stream()
                .map(key -> inBase(key.getKey(), Effect.IN_BASE, key.getValue()))
                .toList();
    }

    @Override
    public ReplayResult apply(Request request) {
        noteBase();
        List<Request> queued = transaction;
        if (request.size() > 0 && request.get(0).is("multi")) {
            transaction = new ArrayList<>();
            return ReplayResult.HELD;
        }
        if (queued == null) {
            return applyOne(request);
        }
        if (request.size() == 0 || !request.get(0).is("exec")) {
            queued.add(request.copy());
            return ReplayResult.HELD;
        }
        transaction = null;
        ReplayResult outcome = ReplayResult.APPLIED;
        for (Request command : queued) {
            ReplayResult result = applyOne(command);
            outcome = outcome == ReplayResult.APPLIED || result == ReplayResult.OUT_OF_MEMORY ? result : outcome;
        }
        return outcome;
    }

    @Override
    public boolean isInTransaction() {
        return transaction != null;
    }

    @Override
    public int database() {
        return replayer.database();
    }

    @Override
    public void reset(int database) {
        transaction = null;
        replayer.reset(database);
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        hasHeardOfChange = true;
        if (key.equals(history.key())) {
            touched.add(database.index());
        }
    }

    @Override
    public void flushing(Database database) {
        touched.add(database.index());
    }

    @Override
    public void swapped(Database one, Database other) {
        if (one.index() != other.index()) {
            touched.addAll(List.of(one.index(), other.index()));
        }
    }

    /** By the first command, or by the end of a log that has none, the base has been loaded. */
    private Map<Integer, Long> noteBase() {
        if (heldInBase == null) {
            List.copyOf(keyspace.databases()).forEach(database -> lookUp(database.index()));
            heldInBase = new TreeMap<>(held);
            keyspace.listen(this);
            if (heldBeforeGap != null) {
                noteGap(heldBeforeGap);
            }
        }
        return heldInBase;
    }

    /** No command tells what happened in a gap, so the list of changes says how the key came out of it. */
    private void noteGap(Set<Integer> before) {
        before.stream()
                .filter(database -> !held.containsKey(database))
                .sorted()
                .forEach(database -> history.add(inBase(database, Effect.GONE_AFTER_GAP, null)));
        held.forEach((database, deadlineMs) -> history.add(inBase(database, Effect.PRESENT_AFTER_GAP, deadlineMs)));
    }

    private Change inBase(int database, Effect effect, @Nullable Long deadlineMs) {
        return new Change(replay.startTime(), database, effect, "", instantOf(deadlineMs));
    }

    private ReplayResult applyOne(Request request) {
        long changesBefore = keyspace.changes();
        hasHeardOfChange = false;
        ReplayResult result = replayer.apply(request);
        // Listeners hear nothing of a consumer group's bookkeeping, or of keys that move between shards.
        if (!hasHeardOfChange && keyspace.changes() != changesBefore && (names(request) || hasComeOrGone())) {
            touched.add(database());
        }
        touched.forEach(database -> note(database, request));
        touched.clear();
        return result;
    }

    private boolean names(Request request) {
        var command = store.commands().findInStream(request);
        return command != null && command.keysIn(request).anyMatch(history.key()::equals);
    }

    private boolean hasComeOrGone() {
        return keyspace.database(database()).holds(history.key()) != held.containsKey(database());
    }

    private void note(int database, Request request) {
        Long before = held.get(database);
        Long after = lookUp(database);
        Effect effect;
        if (after != null) {
            effect = before == null ? Effect.CREATED : Effect.CHANGED;
        } else if (before != null) {
            effect = isExpiry(request, before) ? Effect.EXPIRED : Effect.DELETED;
        } else {
            return;
        }
        history.add(new Change(replay.time(), database, effect, spell(request), instantOf(after)));
    }

    /** A log states an expiry as a plain deletion, so only its time tells. Redis's times are rounded down to seconds. */
    private boolean isExpiry(Request request, long deadlineMs) {
        Instant now = replay.time();
        if (now == null || deadlineMs == Database.NO_DEADLINE) {
            return false;
        }
        long latestMs = now.toEpochMilli() + (now.toEpochMilli() % 1000 == 0 ? 999 : 0);
        return (request.get(0).is("del") || request.get(0).is("unlink")) && latestMs >= deadlineMs;
    }

    private @Nullable Long lookUp(int database) {
        try (Scope scope = keyspace.openScope()) {
            Value value = keyspace.database(database).inspect(history.key());
            if (value == null) {
                held.remove(database);
            } else {
                held.put(database, value.hasDeadline() ? value.deadlineMs() : Database.NO_DEADLINE);
            }
        }
        return held.get(database);
    }

    private static @Nullable Instant instantOf(@Nullable Long deadlineMs) {
        return deadlineMs == null || deadlineMs == Database.NO_DEADLINE ? null : Instant.ofEpochMilli(deadlineMs);
    }

    private static String spell(Request request) {
        String words = request.from(0).stream()
                .limit(MAX_WORDS)
                .map(word -> word.length() > MAX_WORD_BYTES
                        ? Words.quote(word.part(0, MAX_WORD_BYTES)) + "..."
                        : Words.quoteIfNeeded(word))
                .collect(Collectors.joining(" "));
        return request.size() > MAX_WORDS ? words + " ... (" + request.size() + " words)" : words;
    }
}

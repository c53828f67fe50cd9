package dev.ebb.commands.tracking;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Executor;
import dev.ebb.commands.NamedSets;
import dev.ebb.commands.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The clients that track by prefix. For each of its prefixes, a client gets one message that lists all the keys which a
 * command or a transaction changed.
 */
final class Broadcasts {
    private record Audience(Slice prefix, Tracker tracker) {}

    private final Executor executor;
    private final NamedSets<Tracker> byPrefix = new NamedSets<>();
    private final Map<Audience, Set<Slice>> pending = new LinkedHashMap<>();

    Broadcasts(Executor executor) {
        this.executor = executor;
    }

    /** With no prefixes, it hears of every key. */
    void add(Tracker tracker, List<Slice> prefixes) {
        for (Slice prefix : prefixes.isEmpty() ? List.of(new Slice()) : prefixes) {
            if (tracker.prefixes().add(prefix)) {
                byPrefix.add(prefix, tracker);
                tracker.session().charge(prefix);
            }
        }
    }

    void remove(Tracker tracker) {
        for (Slice prefix : tracker.prefixes()) {
            byPrefix.remove(prefix, tracker);
            tracker.session().refund(prefix);
            pending.remove(new Audience(prefix, tracker));
        }
    }

    int prefixCount() {
        return byPrefix.names().size();
    }

    void changed(Slice key, @Nullable Session author) {
        for (Slice prefix : byPrefix.names()) {
            if (Prefixes.begins(key, prefix)) {
                Slice kept = key.copy();
                byPrefix.get(prefix).stream()
                        .filter(tracker -> tracker.wantsChangesBy(author))
                        .forEach(tracker -> note(new Audience(prefix, tracker), kept));
            }
        }
    }

    private void note(Audience audience, Slice key) {
        if (pending.isEmpty()) {
            executor.afterwards(this::send);
        }
        pending.computeIfAbsent(audience, absent -> new TreeSet<>()).add(key);
    }

    private void send() {
        pending.forEach((audience, keys) -> audience.tracker.invalidate(keys));
        pending.clear();
    }
}

package dev.ebb.lab.live;

import dev.ebb.client.Remote;
import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.discovery.NodeMap;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.ClientThreads;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An existing deployment for clients that are not the drill's own: it gets a key prefix, and its primaries are watched. */
public final class WatchedDeployment implements Closeable {
    private final ClientThreads watcher = new ClientThreads();
    private final List<String> notes = new ArrayList<>();
    private final Locator locator;
    private final KeyPrefix prefix;
    private final PrimaryChanges changes;
    private final PrimaryWatch watch;

    /**
     * @param moves how many times a watched slot went to another shard
     * @param isClean whether the keys under the prefix are all deleted
     * @param notes sentences on what limited the drill
     */
    public record Summary(String keyPrefix, int failovers, int moves, boolean isClean, List<String> notes) {}

    /**
     * @param keyPrefix null for a new one
     * @param operator is told of each change of a primary, on another thread
     */
    public WatchedDeployment(
            List<Remote> nodes, @Nullable String sentinelName, @Nullable String keyPrefix, Consumer<String> operator)
            throws IOException {
        locator = Locator.open(nodes, sentinelName);
        prefix = new KeyPrefix(keyPrefix);
        try {
            prefix.requireUnused(locator).ifPresent(notes::add);
        } catch (IOException e) {
            locator.close();
            throw e;
        }
        NodeMap first = locator.topology();
        changes = new PrimaryChanges(first, TestSlot.choose(prefix.runPrefix(), first, false), locator.isSharded());
        watch = new PrimaryWatch(locator, changes, () -> System.currentTimeMillis() * 1000, operator);
        watch.pollOn(watcher);
    }

    public Locator locator() {
        return locator;
    }

    /** What the clients' keys have to begin with. It is this run's alone. */
    public String keyPrefix() {
        return prefix.runPrefix();
    }

    /** Stops watching, and deletes the keys under the prefix. */
    public Summary finish() {
        watcher.close();
        watch.poll();
        Optional<String> failure = prefix.sweep(locator);
        failure.ifPresent(
                why -> notes.add("Keys under " + keyPrefix() + " may be left, which you have to delete: " + why + "."));
        return new Summary(keyPrefix(), changes.failovers(), changes.moves(), failure.isEmpty(), List.copyOf(notes));
    }

    public int failovers() {
        return changes.failovers();
    }

    /** The changes of primary, in Unix time. */
    public List<Event> changes() {
        return changes.events();
    }

    @Override
    public void close() {
        watcher.close();
        locator.close();
    }
}

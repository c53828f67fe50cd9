package dev.ebb.lab.live;

import static java.util.Objects.requireNonNull;

import dev.ebb.client.HostPort;
import dev.ebb.client.Polling;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.Recorder;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Gateway;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What one variant's clients get: connections, names for their keys, and a history of their own.
 *
 * <p>A variant tells its context of each key before it writes that key. The context renews the TTL of the keys that
 * have to last, and deletes all keys at the end.
 */
public final class VariantContext implements Closeable {
    /** A WAIT gets half of this. */
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(2);

    private static final int KEYS_PER_COMMAND = 500;

    private final Map<TestSlot, SlotGateways> gateways;
    private final Map<TestSlot, Actor> housekeepers = new HashMap<>();
    private final Map<TestSlot, Set<String>> keys = new HashMap<>();
    private final Map<TestSlot, Set<String>> lastingKeys = new HashMap<>();
    private final List<Actor> clients = new ArrayList<>();
    private final String variant;
    private final LiveSettings settings;
    private final Recorder recorder;

    /** Reads a part of what was written, and says whether it got an answer. */
    public interface Lookup {
        boolean run(Actor reader, List<Event> writes);
    }

    VariantContext(String variant, LiveSettings settings, Recorder recorder, Map<TestSlot, SlotGateways> gateways) {
        this.variant = variant;
        this.settings = settings;
        this.recorder = recorder;
        this.gateways = gateways;
        gateways.forEach((slot, slotGateways) -> {
            housekeepers.put(slot, newHousekeeper(slotGateways.primaryForHousekeeping()));
            keys.put(slot, ConcurrentHashMap.newKeySet());
            lastingKeys.put(slot, ConcurrentHashMap.newKeySet());
        });
    }

    public LiveSettings settings() {
        return settings;
    }

    public Recorder recorder() {
        return recorder;
    }

    public List<TestSlot> slots() {
        return List.copyOf(gateways.keySet());
    }

    /** The clients are shared out among the slots, and each slot gets at least so many. */
    public int clientsPerSlot(int atLeast) {
        return Math.max(atLeast, settings.clients() / gateways.size());
    }

    /** A name under the prefix, which no other variant has. */
    public String keyName(TestSlot slot, String end) {
        return slot.keyStart() + variant + ":" + end;
    }

    /** Returns the key. The variant has to give it a TTL, in case the drill cannot delete it. */
    public String deleteAtEnd(TestSlot slot, String key) {
        requireNonNull(keys.get(slot)).add(key);
        return key;
    }

    /** Has a key deleted at the end, and given a TTL again and again, since after a failover a client may create it anew. */
    public String keepAlive(TestSlot slot, String key) {
        requireNonNull(lastingKeys.get(slot)).add(key);
        return deleteAtEnd(slot, key);
    }

    public Actor clientOfPrimary(TestSlot slot) {
        return newClient(requireNonNull(gateways.get(slot)).primary());
    }

    public Actor clientOfReplica(TestSlot slot, int index) {
        return newClient(requireNonNull(gateways.get(slot)).replica(index));
    }

    /** The drill's own client, which prepares, reads back and deletes keys. It is not for the clients' threads. */
    public Actor housekeeper(TestSlot slot) {
        return requireNonNull(housekeepers.get(slot));
    }

    /** Shows that a WAIT is allowed, and that so many replicas answer it. */
    public void requireReplicas(TestSlot slot, int count) throws IOException {
        if (count > 0) {
            long replicas = housekeeper(slot)
                    .call("WAIT", Integer.toString(count), Long.toString(REPLY_TIMEOUT.toMillis() / 2))
                    .number();
            if (replicas < count) {
                throw new IOException("a WAIT for " + count + " replicas is answered by " + replicas);
            }
        }
    }

    /** Looks up the writes to a subject in batches, so that no command keeps the server busy for long. */
    public void readBack(TestSlot slot, String subject, Lookup lookup) throws IOException {
        Actor reader = housekeeper(slot);
        for (List<Event> batch : batches(recorder.history().of(Event.Kind.WRITE, subject))) {
            if (!Polling.until(() -> lookup.run(reader, batch), settings.readBackTimeout())) {
                throw new IOException(reader.lastProblem());
            }
        }
    }

    @Override
    public void close() {
        clients.forEach(Actor::close);
        housekeepers.values().forEach(Actor::close);
    }

    /** Shows that the keys will be safe from expiry while the drill runs, and that they can be deleted. */
    void tryHousekeeping() throws IOException {
        for (TestSlot slot : slots()) {
            String key = deleteAtEnd(slot, keyName(slot, "trial"));
            housekeeper(slot).call("SET", key, "1", "PX", lifetimeMs());
            housekeeper(slot).call("PEXPIRE", key, lifetimeMs());
            housekeeper(slot).call("EXISTS", key);
            housekeeper(slot).call("UNLINK", key);
        }
    }

    void renewLifetimes() {
        lastingKeys.forEach(
                (slot, names) -> names.forEach(key -> housekeeper(slot).ask("PEXPIRE", key, lifetimeMs())));
    }

    /** Connects afresh, since an open connection may lead to a former primary. */
    void awaitPrimaries(Runnable lookAgain) throws IOException {
        for (TestSlot slot : slots()) {
            Actor reader = housekeeper(slot);
            reader.close();
            BooleanSupplier isServed = () -> {
                lookAgain.run();
                return reader.ask("EXISTS", keyName(slot, "trial")).isOk();
            };
            if (!reader.ask("EXISTS", keyName(slot, "trial")).isOk()
                    && !Polling.until(isServed::getAsBoolean, settings.readBackTimeout())) {
                throw new IOException("no primary answers: " + reader.lastProblem());
            }
        }
    }

    /** Deletes them on the primaries, and on these other nodes too. Returns whether all are gone. */
    boolean deleteKeys(List<HostPort> strayPrimaries) {
        boolean isClean = true;
        for (TestSlot slot : slots()) {
            isClean &= deleteKeys(slot, housekeeper(slot));
            for (HostPort node : strayPrimaries) {
                try (Actor cleaner =
                        newHousekeeper(requireNonNull(gateways.get(slot)).strayPrimary(node))) {
                    isClean &= deleteKeys(slot, cleaner);
                }
            }
        }
        return isClean;
    }

    /** Of the history that all variants share, what this one's clients did. */
    List<Event> ownEvents(History history) {
        List<String> starts = slots().stream().map(slot -> keyName(slot, "")).toList();
        return history.events().stream()
                .filter(event -> starts.stream().anyMatch(event.subject()::startsWith))
                .toList();
    }

    private boolean deleteKeys(TestSlot slot, Actor cleaner) {
        return batches(List.copyOf(requireNonNull(keys.get(slot)))).stream()
                .map(batch -> Stream.concat(Stream.of("UNLINK"), batch.stream()).toArray(String[]::new))
                .allMatch(unlink -> succeedsInTwoTries(cleaner, unlink));
    }

    private Actor newHousekeeper(Gateway gateway) {
        return new Actor("read-back", recorder, () -> gateway, REPLY_TIMEOUT);
    }

    /** The first try may only find that its connection is dead. */
    private static boolean succeedsInTwoTries(Actor actor, String... command) {
        Actor.Answer first = actor.ask(command);
        return first.isOk() || actor.ask(command).isOk();
    }

    private Actor newClient(Gateway gateway) {
        Actor client = new Actor("client-" + (clients.size() + 1), recorder, () -> gateway, REPLY_TIMEOUT);
        clients.add(client);
        return client;
    }

    private String lifetimeMs() {
        return Long.toString(settings.keyLifetime().toMillis());
    }

    private static <T> List<List<T>> batches(List<T> all) {
        return IntStream.iterate(0, first -> first < all.size(), first -> first + KEYS_PER_COMMAND)
                .mapToObj(first -> all.subList(first, Math.min(all.size(), first + KEYS_PER_COMMAND)))
                .toList();
    }
}

package dev.ebb.lab.drills.failures;

import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.History;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.KeyedActor;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigCluster;
import dev.ebb.lab.rig.RigNode;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Clients of a cluster that set new keys, each under one hash tag. A write's subject is the start of its key, called its tag here. */
final class SlotWriters implements AutoCloseable {
    private static final int LONGEST_PAUSE_US = 4000;
    private static final int KEYS_PER_LOOKUP = 500;

    /** Stands for keys that get no deadline. */
    private static final Duration FOR_EVER = Duration.ZERO;

    private final List<String> tags;
    private final Duration lifetime;
    private final List<Actor> actors = new ArrayList<>();
    private final ClientThreads threads = new ClientThreads();
    private final AtomicLong nextValue = new AtomicLong();
    private final Set<String> acknowledgedTags = ConcurrentHashMap.newKeySet();

    /** Every tag gets a client, even if the settings ask for fewer. */
    SlotWriters(Rig rig, DrillSettings settings, List<RigNode> nodes, List<String> tags) {
        this(
                IntStream.range(0, Math.max(settings.clients(), tags.size()))
                        .mapToObj(i -> new KeyedActor(
                                actorOn(nodes, "client-" + (i + 1), rig, settings.replyTimeout()),
                                tags.get(i % tags.size())))
                        .toList(),
                settings.seed(),
                FOR_EVER);
    }

    SlotWriters(List<KeyedActor> clients, long seed, Duration lifetime) {
        this.lifetime = lifetime;
        tags = clients.stream().map(KeyedActor::key).toList();
        for (KeyedActor client : clients) {
            actors.add(client.actor());
            SplittableRandom random = new SplittableRandom(seed + actors.size());
            threads.add(() -> {
                write(client.actor(), client.key());
                Rig.pass(Duration.ofNanos(1000L * random.nextInt(LONGEST_PAUSE_US)));
            });
        }
    }

    /** Lets them write for so long, counted from when every tag has had its next acknowledgement. */
    void runFor(Duration time) throws IOException {
        acknowledgedTags.clear();
        Rig.await("a write to each slot to be acknowledged", () -> acknowledgedTags.containsAll(tags));
        Rig.pass(time);
    }

    /** Looks up every write that was tried, wherever a client is sent for it, and records the values that are there. */
    static void survey(Rig rig, List<RigNode> nodes, List<String> tags) throws IOException {
        History history = rig.recorder().history();
        try (Actor reader = actorOn(nodes, "survey", rig, Rig.PATIENCE)) {
            for (String tag : tags) {
                List<Event> writes = history.of(Event.Kind.WRITE, tag);
                for (int first = 0; first < writes.size(); first += KEYS_PER_LOOKUP) {
                    List<Event> batch = writes.subList(first, Math.min(writes.size(), first + KEYS_PER_LOOKUP));
                    Rig.await("the keys of " + tag + " to be served", () -> lookUp(reader, tag, batch));
                }
            }
        }
    }

    @Override
    public void close() {
        threads.close();
        actors.forEach(Actor::close);
    }

    private static Actor actorOn(List<RigNode> nodes, String name, Rig rig, Duration timeout) {
        RigCluster cluster = new RigCluster(nodes);
        return new Actor(name, rig.recorder(), () -> cluster, timeout);
    }

    /** Records the values of those writes that are there, and returns whether it got an answer. */
    static boolean lookUp(Actor reader, String tag, List<Event> writes) {
        List<String> command = new ArrayList<>(List.of("MGET"));
        writes.forEach(write -> command.add(tag + write.value()));
        Actor.Answer answer = reader.ask(command.toArray(String[]::new));
        if (answer.isOk()) {
            answer.reply().items().stream()
                    .filter(value -> !(value instanceof Reply.Nil))
                    .forEach(value -> reader.note(answer, Event.Kind.FOUND, tag, Long.parseLong(value.text())));
        }
        return answer.isOk();
    }

    private void write(Actor actor, String tag) {
        long value = nextValue.getAndIncrement();
        Actor.Answer answer = lifetime.equals(FOR_EVER)
                ? actor.ask("SET", tag + value, Long.toString(value))
                : actor.ask("SET", tag + value, Long.toString(value), "PX", Long.toString(lifetime.toMillis()));
        actor.note(answer, Event.Kind.WRITE, tag, value);
        if (answer.isOk()) {
            acknowledgedTags.add(tag);
        }
    }
}

package dev.ebb.lab.drills.failures;

import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.KeyedActor;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Clients that each add numbers, never the same twice, to a set. */
final class Writers implements AutoCloseable {
    static final String KEY = "drill:written";

    /** Every value has eight digits, so that {@link AofEdits} can find one in a file. */
    static final long FIRST_VALUE = 10_000_000;

    private static final int LONGEST_PAUSE_US = 4000;

    private final List<Actor> actors = new ArrayList<>();
    private final ClientThreads threads = new ClientThreads();
    private final AtomicLong nextValue = new AtomicLong(FIRST_VALUE);
    private final AtomicLong acknowledged = new AtomicLong();

    /** @param replicas how many each write waits for */
    Writers(Rig rig, DrillSettings settings, Supplier<RigNode> primary, int replicas) {
        this(
                IntStream.rangeClosed(1, settings.clients())
                        .mapToObj(i -> new Actor("client-" + i, rig.recorder(), primary, settings.replyTimeout()))
                        .map(actor -> new KeyedActor(actor, KEY))
                        .toList(),
                settings.seed(),
                replicas);
    }

    Writers(List<KeyedActor> clients, long seed, int replicas) {
        for (KeyedActor client : clients) {
            actors.add(client.actor());
            SplittableRandom random = new SplittableRandom(seed + actors.size());
            threads.add(() -> {
                write(client.actor(), client.key(), replicas);
                Rig.pass(Duration.ofNanos(1000L * random.nextInt(LONGEST_PAUSE_US)));
            });
        }
    }

    /** Lets them write for so long, counted from their next acknowledgement. */
    void runFor(Duration time) throws IOException {
        long before = acknowledged.get();
        Rig.await("a write to be acknowledged", () -> acknowledged.get() > before);
        Rig.pass(time);
    }

    /** Records each value that the server still has, for the check on lost writes. */
    static void survey(Rig rig, RigNode server) throws IOException {
        for (Reply member : server.call("SMEMBERS", KEY).items()) {
            rig.recorder().addNow(server.name(), Event.Kind.FOUND, KEY, Long.parseLong(member.text()));
        }
    }

    @Override
    public void close() {
        threads.close();
        actors.forEach(Actor::close);
    }

    private void write(Actor actor, String key, int replicas) {
        long value = nextValue.getAndIncrement();
        Actor.Answer answer = actor.confirm(actor.ask("SADD", key, Long.toString(value)), replicas);
        actor.note(answer, Event.Kind.WRITE, key, value);
        if (answer.isOk()) {
            acknowledged.incrementAndGet();
        }
    }
}

package dev.ebb.lab.drills.expiry;

import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Clients that each read one of some keys about once a millisecond, and record each read in the history. */
final class Readers implements AutoCloseable {
    private static final int LONGEST_PAUSE_US = 2000;

    private final List<Actor> actors = new ArrayList<>();
    private final ClientThreads threads = new ClientThreads();
    private final AtomicLong slowestUs = new AtomicLong();

    Readers(Rig rig, DrillSettings settings, RigNode server, List<String> keys) {
        this(
                IntStream.rangeClosed(1, settings.clients())
                        .mapToObj(i -> new Actor("client-" + i, rig.recorder(), () -> server, Rig.PATIENCE))
                        .toList(),
                settings.seed(),
                () -> keys);
    }

    /** @param currentKeys is asked before each read, and never gives an empty list */
    Readers(List<Actor> clients, long seed, Supplier<List<String>> currentKeys) {
        for (Actor actor : clients) {
            actors.add(actor);
            SplittableRandom random = new SplittableRandom(seed + actors.size());
            threads.add(() -> {
                List<String> keys = currentKeys.get();
                Actor.Answer answer = actor.read(keys.get(random.nextInt(keys.size())));
                slowestUs.accumulateAndGet(answer.endUs() - answer.startUs(), Math::max);
                Rig.pass(Duration.ofNanos(1000L * random.nextInt(LONGEST_PAUSE_US)));
            });
        }
    }

    /** The slowest read since the last call. */
    long takeSlowestUs() {
        return slowestUs.getAndSet(0);
    }

    @Override
    public void close() {
        threads.close();
        actors.forEach(Actor::close);
    }
}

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

/** Clients that each read one of some keys about once a millisecond, and record each read in the history. */
final class Readers implements AutoCloseable {
    private static final int LONGEST_PAUSE_US = 2000;

    private final List<Actor> actors = new ArrayList<>();
    private final ClientThreads threads = new ClientThreads();
    private final AtomicLong slowestUs = new AtomicLong();

    Readers(Rig rig, DrillSettings settings, RigNode server, List<String> keys) {
        for (int i = 1; i <= settings.clients(); i++) {
            Actor actor = new Actor("client-" + i, rig.recorder(), () -> server, Rig.PATIENCE);
            SplittableRandom random = new SplittableRandom(settings.seed() + i);
            actors.add(actor);
            threads.add(() -> {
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

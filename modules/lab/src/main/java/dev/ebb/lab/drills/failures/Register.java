package dev.ebb.lab.drills.failures;

import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Recorder;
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

/** Clients that write one key, never with the same value twice, and read it, all on the primary. */
final class Register implements AutoCloseable {
    static final String KEY = "drill:register";

    private static final int CLIENTS = 3;
    private static final Duration PAUSE = Duration.ofMillis(3);

    private final List<Actor> actors = new ArrayList<>();
    private final ClientThreads threads = new ClientThreads();
    private final AtomicLong nextValue = new AtomicLong();
    private final Recorder recorder;

    Register(Rig rig, DrillSettings settings, Supplier<RigNode> primary) {
        recorder = rig.recorder();
        for (int i = 1; i <= CLIENTS; i++) {
            Actor actor = new Actor("register-" + i, recorder, primary, settings.replyTimeout()).onPrimaryOnly();
            SplittableRandom random = new SplittableRandom(settings.seed() - i);
            actors.add(actor);
            threads.add(() -> step(actor, random.nextBoolean()));
        }
    }

    /** One more reader, which stays with this server. */
    Actor connectTo(RigNode server) {
        Actor actor = new Actor("register-" + (CLIENTS + 1), recorder, () -> server, Rig.PATIENCE).onPrimaryOnly();
        actor.read(KEY);
        return actor;
    }

    @Override
    public void close() {
        threads.close();
        actors.forEach(Actor::close);
    }

    private void step(Actor actor, boolean writes) {
        if (writes) {
            long value = nextValue.incrementAndGet();
            actor.note(actor.ask("SET", KEY, Long.toString(value)), Event.Kind.WRITE, KEY, value);
        } else {
            actor.read(KEY);
        }
        Rig.pass(PAUSE);
    }
}

package dev.ebb.lab.drills.failures;

import dev.ebb.lab.cluster.Polling;
import dev.ebb.lab.drill.Settings;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Crowd;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/** The clients of a lock drill. The first can take a long lease, and the others take short turns. */
final class Contest implements AutoCloseable {
    private static final Duration LEASE = Duration.ofSeconds(2);
    private static final Duration ROUND = Duration.ofMillis(500);

    private final List<Actor> connections = new ArrayList<>();
    private final List<Contender> contenders = new ArrayList<>();
    private final Rig rig;
    private final Settings settings;
    private final Duration lease;

    interface Step {
        void run() throws IOException;
    }

    private Contest(Rig rig, Settings settings) {
        this.rig = rig;
        this.settings = settings;
        lease = settings.ttl().orElse(LEASE);
    }

    static Contest onPrimary(Rig rig, Settings settings, Supplier<RigNode> primary, int waitedReplicas) {
        Contest contest = new Contest(rig, settings);
        return contest.enter(name -> new FencedLock(contest.connect(name, primary), contest.lease, waitedReplicas));
    }

    static Contest byRedlock(Rig rig, Settings settings, List<RigNode> primaries) {
        Contest contest = new Contest(rig, settings);
        return contest.enter(name -> new Redlock(
                primaries.stream()
                        .map(node -> contest.connect(name, () -> node))
                        .toList(),
                contest.lease));
    }

    Contender first() {
        return contenders.get(0);
    }

    /** Lets all but the first contend, until one has had the lock and for a while after. */
    void playRound() throws IOException {
        playRoundAfter(() -> {});
    }

    /** Likewise, but they start while this is still under way. */
    void playRoundAfter(Step step) throws IOException {
        AtomicBoolean granted = new AtomicBoolean();
        try (Crowd crowd = new Crowd()) {
            for (Contender contender : contenders.subList(1, contenders.size())) {
                crowd.add(() -> granted.compareAndSet(false, contender.takeTurn()));
            }
            step.run();
            if (!Polling.until(granted::get, lease.plus(Rig.PATIENCE))) {
                throw new IOException("no client gets the lock any more");
            }
            Rig.pass(settings.scaled(ROUND));
        }
    }

    @Override
    public void close() {
        connections.forEach(Actor::close);
    }

    private Contest enter(Function<String, Lock> locks) {
        for (int i = 1; i <= Math.max(2, settings.clients()); i++) {
            String name = "client-" + i;
            contenders.add(new Contender(name, locks.apply(name), lease, rig.recorder(), settings.seed() + i));
        }
        return this;
    }

    private Actor connect(String name, Supplier<RigNode> server) {
        Actor actor = new Actor(name, rig.recorder(), server, settings.replyTimeout());
        connections.add(actor);
        return actor;
    }
}

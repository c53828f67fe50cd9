package dev.ebb.lab.drills.failures;

import dev.ebb.client.Polling;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.ClientThreads;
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
final class LockContest implements AutoCloseable {
    private static final Duration LEASE = Duration.ofSeconds(2);
    private static final Duration ROUND = Duration.ofMillis(500);

    private final List<Actor> connections = new ArrayList<>();
    private final List<Contender> contenders = new ArrayList<>();
    private final Rig rig;
    private final DrillSettings settings;
    private final Duration lease;

    interface Step {
        void run() throws IOException;
    }

    private LockContest(Rig rig, DrillSettings settings) {
        this.rig = rig;
        this.settings = settings;
        lease = settings.ttl().orElse(LEASE);
    }

    static LockContest onPrimary(
            Rig rig, DrillSettings settings, LockProtocol protocol, Supplier<RigNode> primary, int waitedReplicas) {
        LockContest contest = new LockContest(rig, settings);
        return contest.enter(name ->
                new FencedLock(contest.connect(name, primary), Lock.KEY, protocol, contest.lease, waitedReplicas));
    }

    static LockContest byRedlock(Rig rig, DrillSettings settings, List<RigNode> primaries) {
        LockContest contest = new LockContest(rig, settings);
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

    /** Like {@link #playRound}, but the clients already contend while the step runs. */
    void playRoundAfter(Step step) throws IOException {
        AtomicBoolean granted = new AtomicBoolean();
        try (ClientThreads threads = new ClientThreads()) {
            for (Contender contender : contenders.subList(1, contenders.size())) {
                threads.add(() -> granted.compareAndSet(false, contender.takeTurn()));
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

    private LockContest enter(Function<String, Lock> locks) {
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

package dev.ebb.lab.drills.failures;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Recorder;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Rig;
import dev.ebb.resp.Reply;
import java.time.Duration;
import java.util.SplittableRandom;

/** A client that takes the lock, works, and releases it. It never counts on the lock beyond its lease. */
final class Contender {
    private static final int LONGEST_WORK_MS = 60;
    private static final int LONGEST_REST_MS = 40;

    private final String name;
    private final Lock lock;
    private final Duration lease;
    private final Recorder recorder;
    private final SplittableRandom random;
    private int attempts;

    Contender(String name, Lock lock, Duration lease, Recorder recorder, long seed) {
        this.name = name;
        this.lock = lock;
        this.lease = lease;
        this.recorder = recorder;
        random = new SplittableRandom(seed);
    }

    /** One try, with a short piece of work if it succeeds, and a rest. Returns whether it got the lock. */
    boolean takeTurn() {
        String owner = name + "/" + ++attempts;
        Actor.Answer grant = lock.acquire(owner);
        if (isGranted(grant)) {
            Rig.pass(Duration.ofMillis(1 + random.nextInt(LONGEST_WORK_MS)));
            noteHold(grant, recorder.nowUs());
            lock.release(owner);
        }
        Rig.pass(Duration.ofMillis(1 + random.nextInt(LONGEST_REST_MS)));
        return isGranted(grant);
    }

    /** One try, for work that takes the whole lease. Returns whether it succeeded. */
    boolean takeWholeLease() {
        Actor.Answer grant = lock.acquire(name + "/" + ++attempts);
        if (isGranted(grant)) {
            noteHold(grant, Long.MAX_VALUE);
        }
        return isGranted(grant);
    }

    private static boolean isGranted(Actor.Answer grant) {
        return !(grant.reply() instanceof Reply.Nil);
    }

    /**
     * Records the hold. The client trusts its lease from the time of the request, less 1% for clock drift and 2 ms for
     * rounding.
     */
    private void noteHold(Actor.Answer grant, long doneUs) {
        long endUs = Math.min(doneUs, grant.startUs() + lease.toMillis() * 990 - 2000);
        if (endUs > grant.endUs()) {
            recorder.add(new Event(
                    name, Event.Kind.HOLD, lock.key(), grant.value(), grant.endUs(), endUs, Event.Outcome.OK));
        }
    }
}

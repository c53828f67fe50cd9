package dev.ebb.lab.drills.failures;

import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.LockSafety;
import dev.ebb.lab.history.Recorder;
import dev.ebb.lab.live.LiveLoad;
import dev.ebb.lab.live.LiveVariant;
import dev.ebb.lab.live.TestSlot;
import dev.ebb.lab.live.VariantContext;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * {@link Contender}s on an existing deployment, with one lock in each slot.
 *
 * <p>Two clients can hold a lock at once only if one of them holds it across the failover. Nobody knows when that will
 * come, so one client keeps the lock for a whole lease whenever it gets it, and leaves the others a short time between.
 */
public final class LiveLockFailover implements LiveLoad {
    private static final Duration LEASE = Duration.ofSeconds(2);
    private static final Duration SHORT_TURNS = Duration.ofMillis(500);
    private static final Duration PAUSE_BETWEEN_TRIES = Duration.ofMillis(20);

    private final ClientThreads threads = new ClientThreads();
    private final VariantContext context;
    private final LockProtocol protocol;
    private final int replicas;
    private final Duration lease;

    private LiveLockFailover(VariantContext context, LockProtocol protocol, boolean waits) {
        this.context = context;
        this.protocol = protocol;
        replicas = waits ? context.settings().waitedReplicas() : 0;
        lease = context.settings().ttl().orElse(LEASE);
    }

    public static List<LiveVariant> variants() {
        return List.of(
                variant(
                        "plain",
                        "clients take a lock with SET NX PX, and a token with INCR",
                        LockProtocol.SCRIPTS,
                        false),
                variant("wait", "clients follow SET NX PX and INCR with WAIT", LockProtocol.SCRIPTS, true),
                variant("lock", "clients take a lock with Ebb's LOCK", LockProtocol.LOCK_COMMAND, false),
                variant("lock-wait", "clients follow Ebb's LOCK with WAIT", LockProtocol.LOCK_COMMAND, true));
    }

    @Override
    public void prepare() throws IOException {
        for (TestSlot slot : context.slots()) {
            String key = context.deleteAtEnd(slot, lockIn(slot));
            context.keepAlive(slot, LockProtocol.counterOf(key));
            context.housekeeper(slot).call(protocol.acquire(key, "trial", lease));
            context.housekeeper(slot).call(protocol.release(key, "trial"));
            context.requireReplicas(slot, replicas);
        }
    }

    @Override
    public void start() {
        long seed = context.settings().seed();
        for (TestSlot slot : context.slots()) {
            for (int i = 0; i < context.clientsPerSlot(2); i++) {
                Actor actor = context.clientOfPrimary(slot);
                Lock lock = new FencedLock(actor, lockIn(slot), protocol, lease, replicas);
                Contender contender = new Contender(actor.name(), lock, lease, context.recorder(), ++seed);
                threads.add(i == 0 ? longHolds(contender) : contender::takeTurn);
            }
        }
    }

    @Override
    public void stop() {
        threads.close();
    }

    @Override
    public Findings judge(History history) {
        return new LockSafety().judge(history);
    }

    private static LiveVariant variant(String name, String description, LockProtocol protocol, boolean waits) {
        return new LiveVariant(
                name,
                description,
                LiveVariant.Place.PRIMARIES,
                context -> new LiveLockFailover(context, protocol, waits));
    }

    /** Each step is short, even during a hold, so that the client can be stopped at any time. */
    private Runnable longHolds(Contender contender) {
        Recorder clock = context.recorder();
        AtomicLong nextTryUs = new AtomicLong(clock.nowUs() + SHORT_TURNS.toMillis() * 1000);
        return () -> {
            if (clock.nowUs() >= nextTryUs.get() && contender.takeWholeLease()) {
                nextTryUs.set(clock.nowUs() + lease.plus(SHORT_TURNS).toMillis() * 1000);
            }
            Rig.pass(PAUSE_BETWEEN_TRIES);
        };
    }

    private String lockIn(TestSlot slot) {
        return context.keyName(slot, "lock");
    }
}

package dev.ebb.lab.drills.expiry;

import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.history.Check;
import dev.ebb.lab.history.ExpiredReads;
import dev.ebb.lab.history.StillServed;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

public final class StaleReadDrill implements Drill {
    private static final Duration TTL = Duration.ofMillis(500);

    /** This TTL is longer, because the keys must reach the replica and the link must be cut before they expire. */
    private static final Duration TTL_BEFORE_CUT = Duration.ofMillis(1200);

    private static final Duration WATCH = Duration.ofMillis(800);
    private static final Duration SHORTEST_WATCH = Duration.ofMillis(300);
    private static final int SLOW_LINK_FACTOR = 5;
    private static final int SESSIONS = 10_000;

    @Override
    public String name() {
        return "stale-read";
    }

    @Override
    public String summary() {
        return "How long a replica serves an expired key, by link delay and expiry strategy.";
    }

    @Override
    public String lesson() {
        return """
                A replica serves a key until the primary has deleted it and the DEL has crossed the link. Where keys are still
                served at the end, the stale time is only as long as the drill watched. Read from the primary, or set
                replica-expired-reads hide, which is what Redis and Valkey do.""";
    }

    @Override
    public List<Variant> variants(DrillSettings given) {
        DrillSettings settings = given.withDefaultTtl(TTL);
        DrillSettings beforeCut = given.withDefaultTtl(TTL_BEFORE_CUT);
        Duration delay = settings.delay();
        Check stale = new ExpiredReads().and(new StillServed());
        return List.of(
                Variant.hazard(
                                "timer",
                                "the primary deletes each key as it falls due",
                                rig -> behindDelay(rig, settings, "timer", delay, 0),
                                stale)
                        .onEbbOnly(),
                Variant.hazard(
                                "timer-slow-link",
                                "the same, over a link with five times the delay",
                                rig -> behindDelay(rig, settings, "timer", delay.multipliedBy(SLOW_LINK_FACTOR), 0),
                                stale)
                        .onEbbOnly(),
                Variant.hazard(
                                "periodic",
                                "the primary samples its keys ten times a second",
                                rig -> behindDelay(rig, settings, "periodic", delay, 0),
                                stale)
                        .onEbbOnly(),
                Variant.hazard(
                                "periodic-crowded",
                                "the same, among 10,000 keys whose deadlines are far off",
                                rig -> behindDelay(rig, settings, "periodic", delay, SESSIONS),
                                stale)
                        .onEbbOnly(),
                Variant.hazard(
                                "lazy",
                                "the primary deletes only the keys that its own clients touch",
                                rig -> behindDelay(rig, settings, "lazy", delay, 0),
                                stale)
                        .onEbbOnly(),
                Variant.hazard(
                                "cut",
                                "the link is cut before the deadline",
                                rig -> behindCut(rig, beforeCut, "serve"),
                                stale)
                        .onEbbOnly(),
                Variant.remedy(
                        "hide",
                        "the link is cut, and the replica hides expired keys by its own clock",
                        rig -> behindCut(rig, beforeCut, "hide"),
                        stale.withCaveat("it holds only as far as the replica's clock agrees with the primary's")),
                Variant.remedy(
                        "primary",
                        "clients read from the primary",
                        rig -> onPrimary(rig, settings),
                        stale.atThePriceOf("the primary serves every read, so replicas take none of its load")));
    }

    private static void behindDelay(Rig rig, DrillSettings settings, String strategy, Duration delay, int sessions)
            throws IOException {
        RigNode primary = rig.node(1).with("--expire-strategy", strategy);
        RigNode replica = startPair(rig);
        primary.callMany(sessions, i -> List.of("SET", "drill:session:" + i, "1", "EX", "3600"));
        rig.awaitReplicas(primary, 1);
        rig.delay(replica, delay);
        try (ShortLivedKeys keys = new ShortLivedKeys(rig, settings, replica)) {
            keys.issue(primary);
            keys.watchBeyondDeadlines(delay.plus(watch(settings)));
        }
    }

    private static void behindCut(Rig rig, DrillSettings settings, String expiredReads) throws IOException {
        if (settings.program().isEbb()) {
            rig.node(2).with("--replica-expired-reads", expiredReads);
        }
        RigNode replica = startPair(rig);
        try (ShortLivedKeys keys = new ShortLivedKeys(rig, settings, replica)) {
            keys.issue(rig.node(1));
            rig.awaitReplicas(rig.node(1), 1);
            rig.isolate(replica);
            keys.watchBeyondDeadlines(watch(settings));
        }
    }

    private static void onPrimary(Rig rig, DrillSettings settings) throws IOException {
        RigNode primary = rig.node(1).with("--save", "");
        rig.start(primary);
        try (ShortLivedKeys keys = new ShortLivedKeys(rig, settings, primary)) {
            keys.issue(primary);
            keys.watchBeyondDeadlines(watch(settings));
        }
    }

    /** Returns the replica. */
    private static RigNode startPair(Rig rig) throws IOException {
        RigNode primary = rig.node(1).with("--save", "");
        RigNode replica = rig.node(2).with("--save", "").replicaOf(primary);
        rig.start(primary, replica);
        rig.awaitReplicas(primary, 1);
        return replica;
    }

    private static Duration watch(DrillSettings settings) {
        return Collections.max(List.of(SHORTEST_WATCH, settings.scaled(WATCH)));
    }
}

package dev.ebb.lab.drills.failures;

import static dev.ebb.lab.drills.failures.LockProtocol.LOCK_COMMAND;
import static dev.ebb.lab.drills.failures.LockProtocol.SCRIPTS;

import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.history.Check;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.LockSafety;
import dev.ebb.lab.history.TimeWithNoGrant;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;

public final class LockFailoverDrill implements Drill {
    @Override
    public String name() {
        return "lock-failover";
    }

    @Override
    public String summary() {
        return "Two holders of one lock, and a repeated fencing token, after a promotion.";
    }

    @Override
    public String lesson() {
        return """
    A lock that has not reached the promoted replica is free again, and a counter's token is given again.
    LOCK takes its tokens from the clock too, so they still grow, but it cannot prevent the second holder.
    WAIT helps only if it covers every replica that can be promoted. Redlock survives a dead node, but not
    one that comes back empty within a lease, and it gives no fencing token.""";
    }

    @Override
    public List<Variant> variants(DrillSettings settings) {
        Check safety = new LockSafety().and(new TimeWithNoGrant(Event.Kind.HOLD));
        Check waited = safety.withCaveat(ReplicatedPair.WAIT_CAVEAT);
        return List.of(
                Variant.hazard(
                        "async",
                        "the primary grants a lock and dies, and its replica is promoted",
                        rig -> failOver(rig, settings, SCRIPTS, 1, 0),
                        safety),
                Variant.hazard(
                        "wait-one-of-two",
                        "clients WAIT for one of two replicas, and the other is promoted",
                        rig -> failOver(rig, settings, SCRIPTS, 2, 1),
                        safety),
                Variant.remedy(
                        "wait-all",
                        "clients WAIT for both replicas",
                        rig -> failOver(rig, settings, SCRIPTS, 2, 2),
                        waited),
                Variant.remedy(
                        "redlock",
                        "Redlock over three primaries, one of which dies",
                        rig -> redlock(rig, settings),
                        safety.withCaveat(
                                "a node that loses its data, as in a power cut, must stay down for a whole lease")),
                Variant.hazard(
                        "redlock-empty-restart",
                        "one of the holder's two primaries comes back empty",
                        rig -> redlockWithAmnesia(rig, settings),
                        safety),
                Variant.remedy(
                                "consensus",
                                "the leader of three grants a lock, and is killed, paused and cut off in turn",
                                rig -> consensus(rig, settings, SCRIPTS),
                                safety)
                        .onEbbOnly(),
                Variant.hazard(
                                "lock-async",
                                "the primary grants a LOCK and dies, and its replica is promoted",
                                rig -> failOver(rig, settings, LOCK_COMMAND, 1, 0),
                                safety)
                        .onEbbOnly(),
                Variant.remedy(
                                "lock-wait-all",
                                "clients follow LOCK with a WAIT for both replicas",
                                rig -> failOver(rig, settings, LOCK_COMMAND, 2, 2),
                                waited)
                        .onEbbOnly(),
                Variant.remedy(
                                "lock-consensus",
                                "the leader of three grants a LOCK, and is killed, paused and cut off in turn",
                                rig -> consensus(rig, settings, LOCK_COMMAND),
                                safety)
                        .onEbbOnly());
    }

    /** The replica that is promoted is the one that was cut off, so the primary's last writes never reach it. */
    private static void failOver(
            Rig rig, DrillSettings settings, LockProtocol protocol, int replicas, int waitedReplicas)
            throws IOException {
        RigNode old = rig.node(1).with("--save", "");
        List<RigNode> followers = IntStream.rangeClosed(2, 1 + replicas)
                .mapToObj(i -> rig.node(i).with("--save", "").replicaOf(old))
                .toList();
        RigNode heir = followers.get(0);
        rig.start(Stream.concat(Stream.of(old), followers.stream()).toArray(RigNode[]::new));
        rig.delay(heir, settings.delay());
        AtomicReference<RigNode> primary = new AtomicReference<>(old);
        try (LockContest contest = LockContest.onPrimary(rig, settings, protocol, primary::get, waitedReplicas)) {
            rig.awaitReplicas(old, replicas);
            contest.playRound();
            rig.awaitReplicas(old, replicas);

            rig.isolate(heir);
            contest.first().takeWholeLease();
            rig.crash(old);
            rig.rejoin(heir);
            rig.promote(heir);
            primary.set(heir);
            for (RigNode other : followers.subList(1, replicas)) {
                other.call("REPLICAOF", Loopback.HOST, Integer.toString(heir.linkPort()));
            }
            if (waitedReplicas == replicas) {
                rig.rejoin(old);
                old.replicaOf(heir).restart();
            }
            rig.awaitReplicas(heir, waitedReplicas);
            contest.playRound();
        }
    }

    /** The lease outlasts an election, so a new leader that lacked the lock would grant it again. */
    private static void consensus(Rig rig, DrillSettings settings, LockProtocol protocol) throws IOException {
        ConsensusGroup group = new ConsensusGroup(rig);
        try (LockContest contest = LockContest.onPrimary(
                rig, settings.withDefaultTtl(Duration.ofSeconds(3)), protocol, group::leader, 0)) {
            contest.playRound();
            for (int i = 0; i < settings.failures(); i++) {
                Rig.await("the first client to get the lock", contest.first()::takeWholeLease);
                NodeFault.Strike strike = group.strikeLeader(NodeFault.inTurn(i));
                contest.playRoundAfter(group::awaitLeader);
                strike.undo();
                group.awaitWhole();
            }
        }
    }

    private static void redlock(Rig rig, DrillSettings settings) throws IOException {
        try (LockContest contest = LockContest.byRedlock(rig, settings, startPrimaries(rig))) {
            contest.playRound();
            contest.first().takeWholeLease();
            rig.node(1).kill();
            contest.playRound();
        }
    }

    /** The third is down while the first client takes the lock, so that its majority rests on the second. */
    private static void redlockWithAmnesia(Rig rig, DrillSettings settings) throws IOException {
        DrillSettings longLease = settings.withDefaultTtl(Duration.ofSeconds(15));
        try (LockContest contest = LockContest.byRedlock(rig, longLease, startPrimaries(rig))) {
            contest.playRound();
            rig.node(3).kill();
            contest.first().takeWholeLease();
            rig.node(2).kill();
            rig.node(2).restart();
            rig.node(3).restart();
            contest.playRound();
        }
    }

    private static List<RigNode> startPrimaries(Rig rig) throws IOException {
        List<RigNode> primaries = IntStream.rangeClosed(1, 3)
                .mapToObj(i -> rig.node(i).with("--save", ""))
                .toList();
        rig.start(primaries.toArray(RigNode[]::new));
        return primaries;
    }
}

package dev.ebb.lab.drills.failures;

import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.history.Check;
import dev.ebb.lab.history.Linearizability;
import dev.ebb.lab.history.LostWrites;
import dev.ebb.lab.history.Outages;
import dev.ebb.lab.history.WriteCosts;
import dev.ebb.lab.history.WriteGaps;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

public final class WriteLossDrill implements Drill {
    private static final Duration CALM = Duration.ofMillis(600);
    private static final Duration PARTITION = Duration.ofSeconds(1);

    /** A lag of one second is counted in whole seconds, and checked once a second. */
    private static final Duration LAG_NOTICED = Duration.ofMillis(3200);

    @Override
    public String name() {
        return "write-loss";
    }

    @Override
    public String summary() {
        return "Which acknowledged writes a crash, a partition and a planned failover lose.";
    }

    @Override
    public String lesson() {
        return "A primary acknowledges a write before its replicas have it. min-replicas-to-write only bounds the loss.\n"
                + "With WAIT, the writes at risk are reported as unknown, and the client can try them again. Consensus does that for all.";
    }

    @Override
    public List<Variant> variants(DrillSettings settings) {
        Check costs = new WriteGaps().and(new WriteCosts());
        Check lost = new LostWrites().and(costs);
        Check waited = lost.withCaveat(ReplicatedPair.WAIT_CAVEAT);
        return List.of(
                Variant.hazard(
                        "crash", "the primary dies, and its replica is promoted", rig -> crash(rig, settings, 0), lost),
                Variant.remedy(
                        "crash-wait", "the same, with WAIT after each write", rig -> crash(rig, settings, 1), waited),
                Variant.hazard(
                        "partition",
                        "the primary is cut off with its clients, and its replica is promoted",
                        rig -> partition(rig, settings, 0, PARTITION),
                        lost),
                Variant.remedy(
                        "partition-min-replicas",
                        "the same, with min-replicas-to-write 1, which stops the loss only after the lag limit",
                        rig -> {
                            rig.node(1).with("--min-replicas-to-write", "1", "--min-replicas-max-lag", "1");
                            partition(rig, settings, 0, LAG_NOTICED.plus(PARTITION));
                        },
                        new LostWrites(LAG_NOTICED).and(costs)),
                Variant.remedy(
                        "partition-wait",
                        "the same, with WAIT after each write",
                        rig -> partition(rig, settings, 1, PARTITION),
                        waited),
                Variant.remedy(
                        "planned-failover",
                        "the primary hands over with FAILOVER",
                        rig -> handOver(rig, settings),
                        lost),
                Variant.remedy(
                                "consensus",
                                "the leader of three is killed, paused and cut off in turn, while a register is also written and read",
                                rig -> consensus(rig, settings),
                                lost.and(new Outages()).on(Writers.KEY).and(new Linearizability().on(Register.KEY)))
                        .onEbbOnly());
    }

    private static void crash(Rig rig, DrillSettings settings, int waitedReplicas) throws IOException {
        ReplicatedPair nodes = new ReplicatedPair(rig, settings);
        try (Writers writers = new Writers(rig, settings, nodes::primary, waitedReplicas)) {
            writers.runFor(settings.scaled(CALM));
            rig.crash(nodes.old);
            nodes.promoteHeir();
            rig.rejoin(nodes.old);
            nodes.old.replicaOf(nodes.heir).restart();
            writers.runFor(settings.scaled(CALM));
        }
        Writers.survey(rig, nodes.heir);
    }

    private static void partition(Rig rig, DrillSettings settings, int waitedReplicas, Duration length)
            throws IOException {
        ReplicatedPair nodes = new ReplicatedPair(rig, settings);

        try (Writers writers = new Writers(rig, settings, nodes::primary, waitedReplicas)) {
            writers.runFor(settings.scaled(CALM));
            rig.isolate(nodes.old);
            Rig.pass(length);
            nodes.promoteHeir();
            nodes.rejoin();
            writers.runFor(settings.scaled(CALM));
        }
        Writers.survey(rig, nodes.heir);
    }

    private static void consensus(Rig rig, DrillSettings settings) throws IOException {
        ConsensusGroup group = new ConsensusGroup(rig);
        try (Writers writers = new Writers(rig, settings, group::leader, 0);
                Register register = new Register(rig, settings, group::leader)) {
            for (int i = 0; i < settings.failures(); i++) {
                writers.runFor(settings.scaled(CALM));
                try (Actor loyal = register.connectTo(group.leader())) {
                    NodeFault.Strike strike = group.strikeLeader(NodeFault.inTurn(i));
                    group.awaitLeader();
                    writers.runFor(settings.scaled(CALM));
                    // The old leader gets this read before it can know that it has been replaced.
                    CompletableFuture<?> read = CompletableFuture.runAsync(() -> loyal.read(Register.KEY));
                    Rig.pass(settings.delay());
                    strike.undo();
                    read.join();
                }
                group.awaitWhole();
            }
        }
        Writers.survey(rig, group.leader());
    }

    private static void handOver(Rig rig, DrillSettings settings) throws IOException {
        ReplicatedPair nodes = new ReplicatedPair(rig, settings);
        try (Writers writers = new Writers(rig, settings, nodes::primary, 0)) {
            writers.runFor(settings.scaled(CALM));
            nodes.handOver();
            writers.runFor(settings.scaled(CALM));
        }
        Writers.survey(rig, nodes.heir);
    }
}

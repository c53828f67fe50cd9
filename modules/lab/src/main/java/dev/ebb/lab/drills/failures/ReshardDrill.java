package dev.ebb.lab.drills.failures;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.history.Check;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.LostWrites;
import dev.ebb.lab.history.WriteCosts;
import dev.ebb.lab.history.WriteGaps;
import dev.ebb.lab.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

public final class ReshardDrill implements Drill {
    /** Their slots are 3300, which stays on shard 0; 15495, which stays on shard 1; and the two that move. */
    private static final List<String> TAGS = List.of("{b}", "{a}", "{g}", "{c}");

    private static final SlotSet MOVING = SlotSet.parse("7233,7365");
    private static final Duration CALM = Duration.ofMillis(300);
    private static final int LATEST_STRIKE_MS = 40;

    /** A leader answers early for at most 500 ms. The rest allows for the clients' own delays on a busy machine. */
    private static final Duration EARLY_REPLIES = Duration.ofSeconds(1);

    @Override
    public String name() {
        return "reshard";
    }

    @Override
    public String summary() {
        return "Which acknowledged writes a sharded cluster loses when leaders fail while slots move.";
    }

    @Override
    public String lesson() {
        return "A shard that waits for a majority loses nothing. With consensus-acknowledge leader, a failover can lose half a second of writes.\n"
                + "A primary of Redis Cluster that is cut off takes writes for a whole node time-out. --server-command redis-server adds that variant.";
    }

    @Override
    public boolean comparesWithEbb() {
        return true;
    }

    @Override
    public List<Variant> variants(DrillSettings settings) {
        Check figures = new WriteGaps()
                .and(new WriteCosts())
                .and(history -> new Findings()
                        .figure("moves", history.of(Event.Kind.MOVE).size()));
        List<Variant> variants = new ArrayList<>(List.of(
                Variant.remedy(
                                "majority",
                                "slots move between two shards of Ebb, while a leader is cut off or killed",
                                rig -> reshard(rig, settings, new EbbShardPair(rig, "majority")),
                                new LostWrites().and(figures))
                        .onEbbOnly(),
                Variant.measurement(
                                "acknowledge-leader",
                                "the same, with consensus-acknowledge leader, which can lose the writes around a failover",
                                rig -> reshard(rig, settings, new EbbShardPair(rig, "leader")),
                                new LostWrites(EARLY_REPLIES).and(figures))
                        .onEbbOnly()));
        if (!settings.program().isEbb()) {
            variants.add(Variant.hazard(
                    "redis-cluster",
                    "the same on Redis Cluster, with a node time-out of one second",
                    rig -> reshard(rig, settings, new RedisShardPair(rig)),
                    new LostWrites().and(figures)));
        }
        return variants;
    }

    /** Each round has two moves in peace and one with a fault, so that the faults meet moves in both directions. */
    private static void reshard(Rig rig, DrillSettings settings, ShardPair shards) throws IOException {
        SplittableRandom random = new SplittableRandom(settings.seed());
        Duration calm = settings.scaled(CALM);
        try (SlotWriters writers = new SlotWriters(rig, settings, shards.nodes(), TAGS)) {
            int target = 1;
            for (int round = 0; round < settings.failures(); round++) {
                for (int peaceful : List.of(target, 1 - target)) {
                    writers.runFor(calm);
                    long startUs = rig.recorder().nowUs();
                    shards.beginMove(MOVING, peaceful);
                    finishMove(rig, shards, peaceful, startUs);
                }
                writers.runFor(calm);
                long startUs = rig.recorder().nowUs();
                shards.beginMove(MOVING, target);
                Rig.pass(Duration.ofMillis(random.nextInt(LATEST_STRIKE_MS)));
                NodeFault.Strike strike = shards.failOver(faultOf(round));
                finishMove(rig, shards, target, startUs);
                writers.runFor(calm);
                strike.undo();
                shards.awaitWhole();
                target = 1 - target;
            }
            writers.runFor(calm);
        }
        SlotWriters.survey(rig, shards.nodes(), TAGS);
    }

    /** A cut, two kills and a cut. The direction alternates, so four rounds give each fault to a source and to a target. */
    private static NodeFault faultOf(int round) {
        return round % 4 == 0 || round % 4 == 3 ? NodeFault.CUT_OFF : NodeFault.KILL;
    }

    private static void finishMove(Rig rig, ShardPair shards, int target, long startUs) throws IOException {
        shards.finishMove(MOVING, target);
        rig.recorder().addSince(startUs, "slots", Event.Kind.MOVE, "to shard " + target, Event.NONE);
    }
}

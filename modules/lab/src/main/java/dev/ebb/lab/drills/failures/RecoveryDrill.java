package dev.ebb.lab.drills.failures;

import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.history.Check;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.ExpiredReads;
import dev.ebb.lab.history.LostWrites;
import dev.ebb.lab.history.TimeToServe;
import dev.ebb.lab.history.WriteCosts;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

public final class RecoveryDrill implements Drill {
    private static final Duration LOAD = Duration.ofMillis(500);
    private static final Duration TTL = Duration.ofMillis(500);
    private static final int EXPIRING_KEYS = 100;

    private static final String EVERYSEC = "survives kill -9, but a power cut loses about the last second of writes";
    private static final String NO_FSYNC =
            "survives kill -9, but a power cut loses all that the OS has not written, often 30 seconds of writes";
    private static final String DETECTED =
            "detected: the server refuses the damaged file; only an intact copy, which the drill had, avoids a loss";
    private static final String REPLICA_KEPT =
            "kept on the replica: the primary serves an empty data set until you promote the replica";

    @Override
    public String name() {
        return "recovery";
    }

    @Override
    public String summary() {
        return "What a restart loses after kill -9, a torn or damaged file, or a primary that comes back empty.";
    }

    @Override
    public String lesson() {
        return "Killing a process is not a power cut: the OS still has all that was written, so no fsync policy loses a write here.\n"
                + "In a power cut, only appendfsync always keeps every acknowledged write.";
    }

    @Override
    public List<Variant> variants(DrillSettings settings) {
        Check lost = new LostWrites().and(new TimeToServe()).and(new WriteCosts());
        if (settings.from().isPresent()) {
            RecoveryRehearsal files = new RecoveryRehearsal(settings.from().get());
            return List.of(Variant.remedy(
                    "your-files",
                    "a copy of your files is loaded, written to, killed and loaded again",
                    rig -> files.rehearse(rig, settings),
                    lost.and(RecoveryRehearsal::countKeys).limitedTo(EVERYSEC)));
        }
        return List.of(
                Variant.hazard(
                        "rdb-only",
                        "kill -9, with a snapshot and no AOF",
                        rig -> killWithSnapshot(rig, settings),
                        lost),
                Variant.remedy(
                        "aof-always",
                        "kill -9 under appendfsync always",
                        rig -> kill(rig, settings, "always", log -> log),
                        lost),
                Variant.remedy(
                        "aof-everysec",
                        "kill -9 under appendfsync everysec",
                        rig -> kill(rig, settings, "everysec", log -> log),
                        lost.limitedTo(EVERYSEC)),
                Variant.remedy(
                        "aof-no",
                        "kill -9 under appendfsync no",
                        rig -> kill(rig, settings, "no", log -> log),
                        lost.limitedTo(NO_FSYNC)),
                Variant.remedy(
                        "torn-tail",
                        "under appendfsync always, the AOF ends in the middle of a write that was not acknowledged",
                        rig -> kill(rig, settings, "always", AofEdits::tear),
                        lost),
                Variant.hazard(
                        "damage-unchecked",
                        "a digit changes in an AOF that has no checksums, as Redis writes it",
                        rig -> kill(rig, settings, "always", log -> AofEdits.changeDigit(AofEdits.dropChecksums(log))),
                        lost),
                Variant.remedy(
                                "damage-checked",
                                "a digit changes in Ebb's AOF; if it refuses to start, the backup is put back",
                                rig -> damage(rig, settings),
                                lost.limitedTo(DETECTED))
                        .onEbbOnly(),
                Variant.remedy(
                        "expired-while-down",
                        "keys pass their deadline while the server is down",
                        rig -> expire(rig, settings),
                        new ExpiredReads().and(new TimeToServe())),
                Variant.remedy(
                                "consensus",
                                "kill -9 of a whole group of three; then one comes back with an empty disk",
                                rig -> restartGroup(rig, settings),
                                lost)
                        .onEbbOnly(),
                Variant.hazard(
                        "empty-primary",
                        "a primary with no files restarts, and its replica follows it",
                        rig -> restartEmpty(rig, settings),
                        lost),
                Variant.remedy(
                                "empty-primary-protected",
                                "the same, with replica-protect-data yes",
                                rig -> {
                                    rig.node(2).with("--replica-protect-data", "yes");
                                    restartEmpty(rig, settings);
                                },
                                lost.limitedTo(REPLICA_KEPT))
                        .onEbbOnly());
    }

    private static void killWithSnapshot(Rig rig, DrillSettings settings) throws IOException {
        RigNode server = rig.node(1);
        rig.start(server);
        try (Writers writers = new Writers(rig, settings, () -> server, 0)) {
            writers.runFor(settings.scaled(LOAD));
            server.call("SAVE");
            writers.runFor(settings.scaled(LOAD));
            server.kill();
        }
        server.restart();
        Writers.survey(rig, server);
    }

    private static void kill(Rig rig, DrillSettings settings, String fsync, UnaryOperator<String> edit)
            throws IOException {
        RigNode server = killUnderLoad(rig, settings, fsync);
        AofEdits.apply(server.folder(), edit);
        server.restart();
        Writers.survey(rig, server);
    }

    private static void damage(Rig rig, DrillSettings settings) throws IOException {
        RigNode server = killUnderLoad(rig, settings, "always");
        String backup = AofEdits.apply(server.folder(), AofEdits::changeDigit);
        server.launch();
        if (!server.awaitServing()) {
            rig.recorder().addNow(server.name(), Event.Kind.REPAIR, "refused to start", Event.NONE);
            AofEdits.apply(server.folder(), damaged -> backup);
            server.restart();
        }
        Writers.survey(rig, server);
    }

    private static RigNode killUnderLoad(Rig rig, DrillSettings settings, String fsync) throws IOException {
        RigNode server = rig.node(1).with("--appendonly", "yes", "--appendfsync", fsync);
        rig.start(server);
        try (Writers writers = new Writers(rig, settings, () -> server, 0)) {
            writers.runFor(settings.scaled(LOAD));
            server.kill();
        }
        return server;
    }

    private static void expire(Rig rig, DrillSettings settings) throws IOException {
        RigNode server = rig.node(1).with("--appendonly", "yes");
        Duration ttl = settings.ttl().orElse(TTL);
        List<String> keys = IntStream.range(0, EXPIRING_KEYS)
                .mapToObj(i -> "drill:code:" + i)
                .toList();
        rig.start(server);
        try (Actor actor = new Actor("client-1", rig.recorder(), () -> server, settings.replyTimeout())) {
            keys.forEach(key -> actor.setExpiring(key, ttl));
            server.kill();
            actor.close();
            Rig.pass(ttl);
            server.restart();
            keys.forEach(actor::read);
        }
    }

    private static void restartGroup(Rig rig, DrillSettings settings) throws IOException {
        ConsensusGroup group = new ConsensusGroup(rig);
        try (Writers writers = new Writers(rig, settings, group::leader, 0)) {
            writers.runFor(settings.scaled(LOAD));
            group.restartAllAndWipeLeader();
            writers.runFor(settings.scaled(LOAD));
        }
        Writers.survey(rig, group.leader());
    }

    private static void restartEmpty(Rig rig, DrillSettings settings) throws IOException {
        ReplicatedPair nodes = new ReplicatedPair(rig, settings);
        try (Writers writers = new Writers(rig, settings, nodes::primary, 0)) {
            writers.runFor(settings.scaled(LOAD));
        }
        rig.awaitReplicas(nodes.old, 1);
        String history = nodes.heir.info().text("master_replid");
        nodes.old.kill();
        nodes.old.restart();
        Rig.await(
                "the replica to take or refuse the empty data",
                () -> nodes.heir.says("master_sync_refused", "primary-started-empty")
                        || (!nodes.heir.says("master_replid", history) && nodes.heir.says("master_link_status", "up")));
        Writers.survey(rig, nodes.heir);
    }
}

package dev.ebb.server.simulation;

import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.server.simulation.Timeline.SECOND;
import static java.util.Objects.requireNonNull;

import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.Flag;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One seed's story: some seconds of load and faults, and then calm, in which the replicas must converge. At the end a
 * primary restarts, which tests its latest files, and then every server closes, and must have given back all its memory.
 */
final class Simulation implements SeedRunner.Story<Simulation.Outcome> {
    private static final long STORM_NANOS = 4 * SECOND;

    /**
     * @param effectiveWrites the names of the commands that changed data on a primary
     * @param fingerprint differs between runs that did anything differently
     */
    record Outcome(
            Set<Sighting> sightings, Set<String> declaredWrites, Set<String> effectiveWrites, long fingerprint) {}

    private final Timeline time;
    private final Cluster cluster;
    private boolean stormy = true;
    private int snapshotOneIn;

    Simulation(long seed, @Nullable Consumer<String> trace) {
        time = new Timeline(seed, trace);
        cluster = new Cluster(time);
    }

    @Override
    public void noteLogLine(String line) {
        cluster.noteLogLine(line);
    }

    @Override
    public Outcome run() {
        try (cluster) {
            cluster.machines().forEach(Machine::boot);
            Machine first = cluster.machines().get(0);
            List<Command> commands = requireNonNull(first.life()).commands();
            storm(new Workload(time, commands.stream(), first::wallMs, cluster.isFullScale()));
            time.note("*", () -> "CALM");
            cluster.machines().forEach(Machine::spare);
            Convergence convergence = new Convergence(cluster);
            convergence.await();
            cluster.anyPrimary().crashNow();
            convergence.await();
            cluster.machines().forEach(machine -> requireNonNull(machine.life()).end());
            return new Outcome(
                    cluster.sightings(),
                    commands.stream()
                            .filter(command -> command.has(Flag.WRITE))
                            .map(Command::name)
                            .collect(Collectors.toSet()),
                    cluster.effectiveWrites(),
                    time.nanos() ^ time.random().nextLong());
        }
    }

    private void storm(Workload workload) {
        Disturbances disturbances = new Disturbances(cluster);
        disturbances.begin();
        snapshotOneIn = time.oneOf(5, 20, 1000);
        repeat(time.oneOf(60, 120, 200) * MS, () -> send(workload, disturbances));
        repeat(time.oneOf(300, 1000, 10_000) * MS, this::jumpWallClocks);
        repeat(time.oneOf(700, 1500, 3000) * MS, disturbances::strike);
        if (cluster.hasRules()) {
            Orders orders = new Orders(time, "");
            repeat(100 * MS, () -> sendToPrimary(orders.next()));
        }
        if (!time.oneIn(3)) {
            repeat(1500 * MS, disturbances::snapshotPrimary);
        }
        LockContenders contenders =
                new LockContenders(time, 0, "", () -> cluster.sightings().add(Sighting.LOCK_HANDED_OVER));
        if (time.oneIn(3)) {
            repeat(120 * MS, () -> contend(contenders));
        }
        time.runFor(STORM_NANOS);
        contenders.stop();
        stormy = false;
        disturbances.stop();
    }

    private void repeat(long longestPauseNanos, Runnable action) {
        time.after(time.upTo(2 * longestPauseNanos), () -> {
            if (stormy) {
                action.run();
                repeat(longestPauseNanos, action);
            }
        });
    }

    private void contend(LockContenders contenders) {
        Life life = cluster.anyPrimary().life();
        if (life != null) {
            contenders.contendAt(new LockVenue(life));
        }
    }

    /** Many deadlines then pass at once, and commands meet what background expiry has yet to reach. */
    private void jumpWallClocks() {
        long ms = time.upTo(5000);
        time.note("*", () -> "THE CLOCKS JUMP by " + ms + " ms");
        cluster.machines().forEach(machine -> machine.advanceWallClock(ms));
    }

    private void sendToPrimary(List<String> request) {
        Life life = cluster.anyPrimary().life();
        if (life != null) {
            Client.send(time, life, List.of(request));
        }
    }

    /** Mostly to a primary. One that has been replaced and doesn't know it yet gets its share. */
    private void send(Workload workload, Disturbances disturbances) {
        List<Machine> running = cluster.machines().stream()
                .filter(machine -> machine.life() != null && (!machine.life().isReplica() || time.oneIn(8)))
                .toList();
        if (!running.isEmpty()) {
            Machine machine = time.anyOf(running);
            List<List<String>> pipeline = new ArrayList<>(workload.nextPipeline());
            if (time.oneIn(snapshotOneIn)) {
                // The rest of the pipeline then runs before the snapshot has saved a single key.
                pipeline.add(0, List.of(disturbances.orderSnapshot(machine)));
            }
            Client client = Client.send(time, requireNonNull(machine.life()), pipeline);
            if (time.oneIn(20)) {
                time.after(time.upTo(300 * MS), client.inbound::cut);
            }
        }
    }
}

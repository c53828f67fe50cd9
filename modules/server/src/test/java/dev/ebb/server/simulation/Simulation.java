package dev.ebb.server.simulation;

import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.server.simulation.Timeline.SECOND;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One seed's story: some seconds of load and faults, and then calm, in which the replicas must converge. */
final class Simulation {
    private static final long STORM_NANOS = 6 * SECOND;
    private static final long CALM_LIMIT_NANOS = 60 * SECOND;

    /** @param fingerprint differs between runs that did anything differently */
    record Outcome(Set<Sighting> sightings, long fingerprint) {}

    private final Timeline time;
    private final Cluster cluster;
    private final Workload workload;
    private boolean stormy = true;

    Simulation(long seed, @Nullable Consumer<String> trace) {
        time = new Timeline(seed, trace);
        cluster = new Cluster(time);
        workload = new Workload(time);
    }

    void noteLogLine(String line) {
        cluster.noteLogLine(line);
    }

    Outcome run() {
        try (cluster) {
            cluster.machines().forEach(Machine::boot);
            repeat(time.oneOf(150, 300) * MS, this::sendPipeline);
            repeat(time.oneOf(1, 2, 3) * SECOND, this::disturb);
            time.runFor(STORM_NANOS);
            stormy = false;
            time.note("*", () -> "CALM");
            cluster.machines().forEach(Machine::spare);
            awaitConvergence();
        }
        return new Outcome(cluster.sightings(), time.nanos() ^ time.random().nextLong());
    }

    private void repeat(long longestPauseNanos, Runnable action) {
        time.after(time.upTo(2 * longestPauseNanos), () -> {
            if (stormy) {
                action.run();
                repeat(longestPauseNanos, action);
            }
        });
    }

    /** Mostly to a primary. One that has been replaced and doesn't know it yet gets its share. */
    private void sendPipeline() {
        List<Life> servers = cluster.machines().stream()
                .map(Machine::life)
                .filter(Objects::nonNull)
                .filter(life -> !life.node().engine().keyspace().rules().isReplica() || time.oneIn(8))
                .toList();
        if (!servers.isEmpty()) {
            Client.send(time, time.anyOf(servers), workload.nextPipeline());
        }
    }

    private void disturb() {
        Machine machine = time.anyOf(cluster.machines());
        switch (time.below(12)) {
            case 0 -> machine.crash(false);
            case 1, 2 -> machine.crash(true);
            case 3 -> machine.terminate();
            case 4, 5 -> snapshot(machine);
            case 6, 7 -> disturbLink();
            case 8, 9 -> failOverTo(machine);
            case 10 -> repoint(machine, time.anyOf(cluster.machines()));
            default -> squeeze(machine);
        }
    }

    private void snapshot(Machine machine) {
        machine.send(machine.durability() == Guarantee.RDB_ONLY || time.oneIn(4) ? "BGSAVE" : "BGREWRITEAOF");
        if (time.oneIn(2)) {
            machine.crash(!time.oneIn(4));
        }
    }

    private void disturbLink() {
        List<Wire> wires = cluster.openWires();
        if (wires.isEmpty()) {
            return;
        }
        Wire wire = time.anyOf(wires);
        boolean cuts = time.oneIn(2);
        time.note("*", () -> (cuts ? "CUTS " : "STALLS ") + wire);
        cluster.sightings().add(cuts ? Sighting.LINK_CUT : Sighting.LINK_STALLED);
        if (cuts) {
            wire.cut();
        } else {
            wire.stall(time.upTo(8 * SECOND));
        }
    }

    /** The others hear of it late, so the old primary's history forks from the new one's. */
    private void failOverTo(Machine heir) {
        cluster.sightIf(heir.primary() != null, Sighting.PROMOTION);
        heir.follow(null);
        for (Machine other : cluster.machines()) {
            time.after(time.upTo(2 * SECOND), () -> repoint(other, heir));
        }
    }

    private void repoint(Machine machine, Machine leader) {
        if (!leader.descendsFrom(machine)) {
            machine.follow(leader);
        }
    }

    /** Sets a limit just under what is in use, for a while. */
    private void squeeze(Machine machine) {
        Life life = machine.life();
        if (life != null) {
            long usedBytes = life.node().engine().keyspace().memory().usedBytes();
            machine.send("CONFIG SET maxmemory " + Math.max(1, usedBytes - time.below(500)));
            time.after(time.upTo(3 * SECOND), () -> machine.send("CONFIG SET maxmemory 0"));
        }
    }

    private void awaitConvergence() {
        long limitNanos = time.nanos() + CALM_LIMIT_NANOS;
        do {
            time.runFor(250 * MS);
            if (time.nanos() > limitNanos) {
                throw new AssertionError("convergence: still not in step: " + stragglers());
            }
            // A server that was loading has refused its orders.
            stragglers().stream()
                    .filter(machine -> !obeys(machine))
                    .forEach(machine -> machine.follow(machine.primary()));
        } while (!stragglers().isEmpty());
        cluster.machines().stream().filter(machine -> machine.primary() != null).forEach(this::compareWithPrimary);
    }

    private List<Machine> stragglers() {
        return cluster.machines().stream().filter(machine -> !isInStep(machine)).toList();
    }

    private static boolean obeys(Machine machine) {
        Life life = machine.life();
        return life != null
                && Objects.equals(
                        life.info(Section.REPLICATION).get("master_host"), Objects.toString(machine.primary(), null));
    }

    private static boolean isInStep(Machine machine) {
        Life life = machine.life();
        if (life == null || life.isLoading() || !obeys(machine)) {
            return false;
        }
        Machine primary = machine.primary();
        return primary == null
                || (primary.life() != null
                        && "up".equals(life.info(Section.REPLICATION).get("master_link_status"))
                        && Objects.equals(life.position(), primary.life().position()));
    }

    private void compareWithPrimary(Machine replica) {
        Machine primary = requireNonNull(replica.primary());
        assertThat(dataOf(replica).differencesFrom(dataOf(primary)))
                .as("convergence: keys in which %s differs from its primary %s", replica, primary)
                .isEmpty();
        cluster.sightings().add(Sighting.REPLICA_CONVERGED);
        cluster.sightIf(primary.primary() != null, Sighting.CHAINED_REPLICA);
    }

    private static Data dataOf(Machine machine) {
        return Data.of(requireNonNull(machine.life()).node().engine().keyspace());
    }
}

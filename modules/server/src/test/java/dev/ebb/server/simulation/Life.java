package dev.ebb.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.server.Host;
import dev.ebb.server.Node;
import dev.ebb.server.config.ConfigException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One server process, from its start to its death: a real node, and the loop that would run it. */
final class Life {
    private static final long NO_TURN = Long.MAX_VALUE;

    private final Statistics statistics = new Statistics();
    private final Timeline time;
    private final Machine machine;
    private final Cluster cluster;
    private final Node node;
    private final Witness witness;
    private long turnNanos = NO_TURN;
    private boolean alive = true;
    private boolean started;
    private boolean stopping;
    private boolean stoppedInLoad;

    Life(Cluster cluster, Machine machine, Disk disk) {
        this.cluster = cluster;
        this.machine = machine;
        time = cluster.time();
        // Each reading of the clock takes time, so that work is cut into slices even on little data.
        long readingNanos = time.oneOf(1_000, 1_000, 20_000, 300_000);
        Host host = new Host(
                new Clock(machine::wallMs, () -> time.spend(readingNanos)),
                time.random().split(),
                time.random().split(),
                MemorySource.SYSTEM,
                disk,
                name -> new SimulatedWorker(time, this, this::showWitness),
                (address, listener) -> cluster.dial(this, address, listener),
                () -> Machine.PORT,
                () -> {});
        node = new Node(host, new Directives(), statistics);
        witness = new Witness(this, machine, cluster.sightings());
    }

    void start(List<String> arguments) {
        run(() -> {
            try {
                node.configuration().load(arguments);
                node.start();
            } catch (ConfigException | IOException e) {
                throw new AssertionError("start: " + this + " refuses to: " + e.getMessage(), e);
            }
            started = true;
            witness.look();
            turnWithin(0);
        });
    }

    /** Before its start is over, a server is empty without having lost anything. */
    void showWitness() {
        if (started) {
            witness.look();
        }
    }

    void terminate() {
        after(0, () -> {
            stopping = true;
            stoppedInLoad |= isLoading();
            node.shutdown().begin("SIGTERM", Set.of(), () -> {
                throw new AssertionError("shutdown: " + this + " has abandoned it");
            });
        });
    }

    /** A shutdown saves nothing of a load, even one that ends before it does. */
    boolean hasStoppedInLoad() {
        return stoppedInLoad;
    }

    Node node() {
        return node;
    }

    Witness witness() {
        return witness;
    }

    boolean isAlive() {
        return alive;
    }

    boolean isLoading() {
        return node.engine().loader().isLoading();
    }

    boolean isRewriting() {
        Map<String, String> fields = info(Section.PERSISTENCE);
        return "1".equals(fields.get("aof_rewrite_in_progress")) || "1".equals(fields.get("aof_rewrite_scheduled"));
    }

    Map<String, String> info(Section section) {
        return statistics.report(section).fields();
    }

    /** Where it stands in the replication stream, or null if that says nothing about its data. */
    @Nullable
    String position() {
        Map<String, String> fields = info(Section.REPLICATION);
        return isLoading() || "0".equals(fields.get("repl_backlog_active"))
                ? null
                : fields.get("master_replid") + "+" + fields.get("master_repl_offset");
    }

    /** Something happens to this process later, if it still lives, and a turn follows. Several can share one. */
    void after(long delayNanos, Runnable event) {
        time.after(
                delayNanos,
                () -> run(() -> {
                    event.run();
                    turnWithin(time.upTo(Timeline.MS));
                }));
    }

    void end() {
        alive = false;
        Map<String, String> counts = info(Section.STATS);
        Map.of(
                        "sync_full",
                        Sighting.FULL_SYNC,
                        "sync_partial_ok",
                        Sighting.PARTIAL_SYNC,
                        "sync_partial_err",
                        Sighting.PARTIAL_SYNC_REFUSED,
                        "expired_keys",
                        Sighting.EXPIRY,
                        "evicted_keys",
                        Sighting.EVICTION)
                .forEach((counter, sighting) -> cluster.sightIf(Long.parseLong(counts.get(counter)) > 0, sighting));
        node.close();
        assertThat(counts.get("unexpected_error_replies"))
                .as("stream: commands that %s could not apply", this)
                .isEqualTo("0");
    }

    @Override
    public String toString() {
        return machine.toString();
    }

    private void run(Runnable work) {
        if (alive) {
            cluster.enter(machine);
            try {
                work.run();
            } catch (Crash e) {
                machine.crashNow();
            }
        }
    }

    private void turnWithin(long delayNanos) {
        long dueNanos = time.nanos() + delayNanos;
        if (dueNanos < turnNanos) {
            turnNanos = dueNanos;
            time.after(delayNanos, () -> {
                if (turnNanos == dueNanos) {
                    run(this::turn);
                }
            });
        }
    }

    private void turn() {
        turnNanos = NO_TURN;
        stoppedInLoad |= stopping && isLoading();
        long waitNanos = node.turn();
        witness.look();
        cluster.compareAtPosition(this);
        OptionalInt status = node.shutdown().exitStatus();
        if (status.isEmpty()) {
            turnWithin(Math.min(waitNanos, Timeline.SECOND) + time.upTo(8 * Timeline.MS));
        } else if (status.getAsInt() == 0) {
            machine.exited();
        } else {
            throw new AssertionError("start: " + this + " has given up; its log says why");
        }
    }
}

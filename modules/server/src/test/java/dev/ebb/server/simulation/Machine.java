package dev.ebb.server.simulation;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A host with a disk, a clock and a configuration, on which a server is started again whenever it has ended. */
final class Machine {
    static final int PORT = 6379;

    private static final long EPOCH_MS = 1_800_000_000_000L;

    private final Ledger ledger = new Ledger();
    private final Cluster cluster;
    private final Timeline time;
    private final String name;
    private final SimulatedDisk disk;
    private final Guarantee durability;
    private final String arguments;
    private final long skewMs;
    private @Nullable Machine primary;
    private @Nullable Life life;
    private boolean losesPower;

    Machine(Cluster cluster, String name, @Nullable Machine primary) {
        this.cluster = cluster;
        this.name = name;
        this.primary = primary;
        time = cluster.time();
        disk = new SimulatedDisk(name, time, cluster.sightings());
        durability = time.oneIn(3) ? Guarantee.ALWAYS : time.oneOf(Guarantee.values());
        skewMs = time.below(500);
        arguments = String.join(
                " ",
                durability.arguments,
                "--databases " + Workload.DATABASES,
                "--save " + time.oneOf("1 10", "3 1", "3600 1"),
                "--auto-aof-rewrite-min-size " + time.oneOf("1kb", "4kb", "64mb"),
                "--repl-backlog-size " + time.oneOf("16kb", "1mb"),
                "--repl-diskless-sync-delay " + time.oneOf(0, 0, 0, 1),
                "--repl-ping-replica-period 1 --repl-timeout 3 --shutdown-timeout 1",
                "--maxmemory-policy " + time.oneOf("allkeys-lru", "allkeys-lfu", "allkeys-random", "volatile-ttl"),
                time.oneOf(
                        "--list-max-listpack-size -2",
                        "--list-max-listpack-size 2 --hash-max-listpack-entries 2 --set-max-listpack-entries 2 --zset-max-listpack-entries 2 --stream-node-max-entries 2"));
    }

    /** Null while it is down. */
    @Nullable
    Life life() {
        return life;
    }

    @Nullable
    Machine primary() {
        return primary;
    }

    Guarantee durability() {
        return durability;
    }

    Ledger ledger() {
        return ledger;
    }

    long wallMs() {
        return EPOCH_MS + skewMs + time.nanos() / Timeline.MS;
    }

    boolean descendsFrom(Machine other) {
        return this == other || (primary != null && primary.descendsFrom(other));
    }

    void boot() {
        String all = primary == null ? arguments : arguments + " --replicaof " + primary + " " + PORT;
        time.note(this, () -> "STARTS " + all);
        life = new Life(cluster, this, disk);
        disk.mount(life::showWitness);
        life.start(List.of(all.split(" ")));
    }

    /** Tells the server, and changes the configuration that it restarts with. Null promotes it. */
    void follow(@Nullable Machine leader) {
        primary = leader;
        send(leader == null ? "REPLICAOF NO ONE" : "REPLICAOF " + leader + " " + PORT);
    }

    void send(String command) {
        if (life != null) {
            Client.send(time, life, List.of(List.of(command.split(" "))));
        }
    }

    void terminate() {
        if (life != null) {
            life.terminate();
        }
    }

    /** Crashes at once, or in the middle of one of its next uses of the disk. */
    void crash(boolean byPowerCut) {
        losesPower = byPowerCut;
        if (time.oneIn(3)) {
            crashNow();
        } else {
            disk.crashAfter((int) time.upTo(40));
        }
    }

    void spare() {
        disk.disarm();
    }

    void crashNow() {
        if (life == null) {
            return;
        }
        time.note(this, () -> losesPower ? "LOSES POWER" : "IS KILLED");
        cluster.sightings().add(losesPower ? Sighting.POWER_CUT : Sighting.KILL);
        cluster.sightIf(life.isLoading(), Sighting.CRASH_IN_LOAD);
        cluster.sightIf(life.isRewriting(), Sighting.CRASH_IN_REWRITE);
        cluster.sightIf(life.node().engine().rdb().isSaving(), Sighting.CRASH_IN_SAVE);
        goDown(life, losesPower);
    }

    /** A clean stop has made everything durable, which a power cut just after it puts to the test. */
    void exited() {
        Life ended = requireNonNull(life);
        boolean thenLosesPower = time.oneIn(2);
        time.note(this, () -> thenLosesPower ? "EXITS, AND LOSES POWER" : "EXITS");
        cluster.sightings().add(Sighting.CLEAN_RESTART);
        if (!ended.hasStoppedInLoad()) {
            ledger.promiseAgainstPowerCut(ledger.lastIndex());
        }
        goDown(ended, thenLosesPower);
    }

    @Override
    public String toString() {
        return name;
    }

    private void goDown(Life ended, boolean cutsPower) {
        life = null;
        cluster.noteDeath(ended, cutsPower);
        disk.crashAfter(0);
        ended.end();
        if (cutsPower) {
            disk.cutPower();
            ledger.notePowerCut();
        }
        time.after(time.upTo(2 * Timeline.SECOND), this::boot);
    }
}

package dev.ebb.server.simulation;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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
    private final Outages outages;
    private final Tuning tuning;
    private final HistoryAudit history;
    private @Nullable Machine primary;
    private @Nullable Life life;
    private long skewMs;
    private boolean losesPower;
    private boolean spared;
    private boolean isOlder;
    private long stalledUntilNanos;

    Machine(Cluster cluster, String name, @Nullable Machine primary) {
        this.cluster = cluster;
        this.name = name;
        this.primary = primary;
        time = cluster.time();
        outages = new Outages(name, time, cluster.sightings());
        disk = new SimulatedDisk(name, time, outages, cluster.sightings());
        tuning = new Tuning(time, cluster.isFullScale(), cluster.hasRules());
        history = new HistoryAudit(disk, cluster.sightings());
        skewMs = time.below(500);
        isOlder = primary != null && time.oneIn(4);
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

    /** Whether it stands for Redis or an older release: it makes no extension, and announces none to its primary. */
    boolean isOlder() {
        return isOlder;
    }

    void upgrade() {
        time.note(this, () -> "IS UPGRADED");
        isOlder = false;
    }

    Guarantee durability() {
        return tuning.durability();
    }

    Outages outages() {
        return outages;
    }

    /** Holds up the work of the server's other threads, so that its queues fill. */
    void stallDisk(long nanos) {
        time.note(this, () -> "DISK STALLS for " + nanos / Timeline.MS + " ms");
        stalledUntilNanos = time.nanos() + nanos;
    }

    long diskFreeNanos() {
        return Math.max(stalledUntilNanos, time.nanos());
    }

    Ledger ledger() {
        return ledger;
    }

    void advanceWallClock(long ms) {
        skewMs += ms;
    }

    long wallMs() {
        return EPOCH_MS + skewMs + time.nanos() / Timeline.MS;
    }

    /** The chain of primaries may be a circle, after a FAILOVER that was cut short. */
    boolean descendsFrom(Machine other) {
        return Stream.iterate(this, Objects::nonNull, Machine::primary)
                .limit(cluster.machines().size())
                .anyMatch(other::equals);
    }

    void boot() {
        String all = tuning.arguments() + (primary == null ? "" : " --replicaof " + primary + " " + PORT);
        time.note(this, () -> "STARTS " + (isOlder ? "an older server " : "") + all);
        outages.forgetStrikes();
        life = new Life(cluster, this, disk, tuning);
        disk.mount(life::showWitness);
        life.start(List.of(all.split(" ")));
    }

    /** Tells the server, and changes the configuration that it restarts with. Null promotes it. */
    void follow(@Nullable Machine leader) {
        primary = leader;
        send(leader == null ? "REPLICAOF NO ONE" : "REPLICAOF " + leader + " " + PORT);
    }

    /** The server has changed its role by itself, in a FAILOVER, and restarts in the new one. */
    void noteRole(@Nullable String primaryName) {
        primary = primaryName == null ? null : cluster.named(primaryName);
    }

    /** Changes a directive with no client, which the limit that is being lifted might keep out. */
    void configure(String directive, long value) {
        if (life != null) {
            life.configure(directive, value);
        }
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

    /** From now on nothing fails, and the disk and the processor are fast. */
    void spare() {
        disk.disarm();
        outages.endAll();
        spared = true;
    }

    boolean isSpared() {
        return spared;
    }

    /** The server has stopped itself, for a reason that the design allows. */
    void gaveUp() {
        time.note(this, () -> "GIVES UP");
        goDown(requireNonNull(life), false);
    }

    void crashNow() {
        if (life == null) {
            return;
        }
        time.note(this, () -> losesPower ? "LOSES POWER" : "IS KILLED");
        cluster.sightings().add(losesPower ? Sighting.POWER_CUT : Sighting.KILL);
        cluster.sightIf(life.isLoading(), Sighting.CRASH_IN_LOAD);
        cluster.sightIf(life.isRewriting(), Sighting.CRASH_IN_REWRITE);
        cluster.sightIf(life.core().engine().rdb().isSaving(), Sighting.CRASH_IN_SAVE);
        goDown(life, losesPower);
    }

    /** A clean stop has made everything durable, which a power cut just after it puts to the test. */
    void exited() {
        Life ended = requireNonNull(life);
        boolean thenLosesPower = time.oneIn(2);
        time.note(this, () -> thenLosesPower ? "EXITS, AND LOSES POWER" : "EXITS");
        cluster.sightings().add(Sighting.CLEAN_RESTART);
        if (!ended.hasStoppedInLoad() && !ended.hasLostData()) {
            // What a failed write of the AOF still holds back was never acknowledged, and a stop does not wait for it.
            ledger.promiseAgainstPowerCut(ended.isAofFailing() ? ledger.acknowledgedIndex() : ledger.lastIndex());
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
        history.check(tuning.keepsAllHistory());
        time.after(time.upTo(2 * Timeline.SECOND), this::boot);
    }
}

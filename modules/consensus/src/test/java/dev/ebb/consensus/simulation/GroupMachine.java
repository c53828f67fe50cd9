package dev.ebb.consensus.simulation;

import static dev.ebb.server.simulation.Timeline.MS;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Thresholds;
import dev.ebb.consensus.Member;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.state.StateContext;
import dev.ebb.resp.Reply;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.simulation.Outages;
import dev.ebb.server.simulation.SeededThresholds;
import dev.ebb.server.simulation.Sighting;
import dev.ebb.server.simulation.SimulatedDisk;
import dev.ebb.server.simulation.SimulatedProcess;
import dev.ebb.server.simulation.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A host with a disk, a clock and a configuration, and the faults that can strike it. */
public final class GroupMachine {
    /** How a process has ended. */
    public enum Ending {
        CRASHED,
        STOPPED,
        /** It has stopped itself, as the group has removed it. */
        REMOVED,
        /** It has stopped itself, after an allocation had failed. */
        OUT_OF_MEMORY,
        /** It has stopped itself for another reason. */
        GAVE_UP
    }

    private static final long EPOCH_MS = 1_800_000_000_000L;

    private final List<String> options = new ArrayList<>();
    private final SimulatedGroup group;
    private final Timeline time;
    private final PeerAddress address;
    private final Outages outages;
    private final SimulatedDisk disk;
    private final ModelFolder folder;

    private Thresholds thresholds = Thresholds.USUAL;
    private @Nullable MemberProcess process;
    private @Nullable Ending lastEnding;
    private boolean isOlderRelease;
    private boolean losesPower;
    private long clockReadingNanos = 1000;
    private long slowestSyncNanos = MS;
    private long stalledUntilNanos;
    private long skewMs;

    GroupMachine(SimulatedGroup group, PeerAddress address) {
        this.group = group;
        this.address = address;
        time = group.time();
        Set<Sighting> uncounted = EnumSet.noneOf(Sighting.class);
        outages = new Outages(toString(), time, uncounted);
        disk = new SimulatedDisk(toString(), time, outages, uncounted);
        folder = new ModelFolder(time, disk);
        skewMs = time.below(100);
    }

    public PeerAddress address() {
        return address;
    }

    /** Its host and port, as the words of a command. */
    public String hostAndPort() {
        return this + " " + address.address().port();
    }

    /** Adds options such as {@code --databases 4}, for its next start. */
    public void configure(String words) {
        options.addAll(List.of(words.split(" ")));
    }

    /** From its next start, it has no {@link Links}, as in release 0.1.0. The rest of the member stays today's. */
    public void setOlderRelease(boolean older) {
        isOlderRelease = older;
    }

    /** All machines share one clock, so the time that hundreds of them take to read it would add up. */
    public void makeClockReadingsFree() {
        clockReadingNanos = 0;
    }

    /** For its next start. */
    public void setThresholds(Thresholds chosen) {
        thresholds = chosen;
    }

    /** Does nothing if it is up. */
    public void start() {
        if (process == null) {
            String peers = group.machines().stream()
                    .map(machine -> machine.address.toString())
                    .collect(Collectors.joining(","));
            List<String> arguments = new ArrayList<>(List.of(
                    "--consensus-peers",
                    peers,
                    "--consensus-election-timeout",
                    Long.toString(SimulatedGroup.TIMEOUT / MS)));
            arguments.addAll(options);
            time.note(this, () -> "STARTS " + (isOlderRelease ? "an older release " : "") + String.join(" ", options));
            outages.forgetStrikes();
            disk.mount(() -> {});
            process = new MemberProcess(group, this, arguments);
            process.start();
        }
    }

    public boolean isUp() {
        return process != null;
    }

    public @Nullable Ending lastEnding() {
        return lastEnding;
    }

    public Member member() {
        return process().member();
    }

    /** What the group's {@link MemberWrapper} has made of the member. */
    public Durability durability() {
        return process().durability();
    }

    /** Its running server. */
    public SimulatedProcess server() {
        return process();
    }

    /** Whether it serves as the leader, rightly or not. */
    public boolean leads() {
        return process != null && member().view().isLeading();
    }

    /** How often its process has thrown away data in order to build it again. */
    public int rebuilds() {
        return process().witness().rebuilds();
    }

    /** The first byte of each entry that a start would have to read. */
    public List<Integer> formatsAfterCheckpoint() {
        ModelLog log = requireNonNull(folder.log());
        return LongStream.rangeClosed(log.baseIndex() + 1, log.lastIndex())
                .mapToObj(index -> log.get(index).bytes())
                .filter(Objects::nonNull)
                .map(bytes -> (int) bytes.get(bytes.position()))
                .toList();
    }

    public Caller connect() {
        return process().connect();
    }

    /** Sends a command on a connection of its own, and lets time pass until the reply. */
    public Reply call(String command) {
        Caller caller = connect();
        Reply reply = caller.call(command);
        caller.hangUp();
        return reply;
    }

    /** One field of INFO. */
    public String info(String field) {
        return call("INFO everything")
                .text()
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElseThrow();
    }

    public void kill() {
        losesPower = false;
        crash();
    }

    public void cutPower() {
        losesPower = true;
        crash();
    }

    /** As SIGTERM does. */
    public void terminate() {
        process().terminate();
    }

    /** Holds up the whole process, as SIGSTOP does. */
    public void pause(long nanos) {
        time.note(this, () -> "PAUSES for " + nanos / MS + " ms");
        process().pause(nanos);
    }

    /** Holds up the server's thread alone, as a script does. */
    public void stick(long nanos) {
        time.note(this, () -> "IS STUCK for " + nanos / MS + " ms");
        process().stick(nanos);
    }

    public void stallDisk(long nanos) {
        time.note(this, () -> "DISK STALLS for " + nanos / MS + " ms");
        stalledUntilNanos = Math.max(stalledUntilNanos, time.nanos() + nanos);
    }

    /** Kills it, and deletes its log and checkpoint. */
    public void wipe() {
        kill();
        time.note(this, () -> "LOSES ITS FOLDER");
        folder.wipe();
        outages.endAll();
        disk.disarm();
        try {
            disk.delete(ModelFolder.STAGED.resolveSibling(StateContext.EDITION_FILE));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills it, and leaves damage that its next start finds. */
    public void damageLog() {
        kill();
        damageLogWhileRunning();
    }

    /** Its Raft finds the damage some time later, or at its next start. */
    public void damageLogWhileRunning() {
        time.note(this, () -> "HAS A DAMAGED LOG");
        folder.damageLog();
    }

    /** Flips one bit. */
    public void damageCheckpoint() {
        damageCheckpoint(bytes -> bytes[time.below(bytes.length)] ^= (byte) (1 << time.below(Byte.SIZE)));
    }

    /** A process that is running goes on, and knows nothing of it. */
    public void damageCheckpoint(Consumer<byte[]> damage) {
        time.note(this, () -> "HAS A DAMAGED CHECKPOINT");
        outages.endAll();
        disk.disarm();
        try {
            folder.damageCheckpoint(damage);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return address.address().host();
    }

    MemberProcess process() {
        return requireNonNull(process, () -> this + " is down");
    }

    ModelFolder folder() {
        return folder;
    }

    SimulatedDisk disk() {
        return disk;
    }

    public Outages outages() {
        return outages;
    }

    public Thresholds thresholds() {
        return thresholds;
    }

    boolean isOlderRelease() {
        return isOlderRelease;
    }

    /** Lets the seed choose its thresholds, and how slow its disk and its processor are. */
    public void vary() {
        thresholds = new SeededThresholds(time.random().nextLong(), time.oneIn(4));
        slowestSyncNanos = time.oneOf(1, 5, 30) * MS;
        clockReadingNanos = time.oneOf(1_000, 1_000, 10_000, 50_000);
    }

    /** From now on nothing new fails, and it is fast. */
    void spare() {
        disk.disarm();
        outages.endAll();
        slowestSyncNanos = MS;
        clockReadingNanos = 1000;
    }

    /** Each reading of the clock takes time, so that work is cut into slices even on little data. */
    long readClock() {
        return time.spend(clockReadingNanos);
    }

    public long wallMs() {
        return EPOCH_MS + skewMs + time.nanos() / MS;
    }

    public void advanceWallClock(long ms) {
        skewMs += ms;
    }

    boolean isDiskStalled() {
        return time.nanos() < stalledUntilNanos;
    }

    long endOfDiskWork(long notBeforeNanos) {
        return Math.max(Math.max(notBeforeNanos, time.nanos()), stalledUntilNanos) + time.upTo(slowestSyncNanos);
    }

    /** Crashes in the middle of one of its next uses of the disk. */
    void crashSoon() {
        losesPower = time.oneIn(2);
        disk.crashAfter((int) time.upTo(20));
    }

    void crash() {
        if (process != null) {
            group.sight(losesPower ? GroupSighting.POWER_CUT : GroupSighting.KILL);
            group.sightIf(disk.hasCrashed(), GroupSighting.CRASH_BETWEEN_DISK_CALLS);
            goDown(Ending.CRASHED);
        }
    }

    void goDown(Ending ending) {
        boolean cutsPower = ending == Ending.CRASHED && losesPower;
        time.note(this, () -> "ENDS: " + ending + (cutsPower ? ", with a power cut" : ""));
        group.sightIf(folder.membership() == Membership.JOINING, GroupSighting.JOIN_INTERRUPTED);
        MemberProcess ended = process();
        process = null;
        lastEnding = ending;
        disk.crashAfter(0);
        ended.end();
        folder.loseUnsynced();
        if (cutsPower) {
            disk.cutPower();
        }
        group.noteDown(this);
    }

    boolean isInStepWith(GroupMachine leader) {
        return process != null
                && folder.membership() == Membership.MEMBER
                && process.raft().members().size() == group.machines().size()
                && !process.raft().isChangingMembers()
                && member().view().isInStep()
                && leader.address.name().equals(member().view().leaderName());
    }

    String describe() {
        if (process == null) {
            return this + " is down";
        }
        ModelRaft raft = process.raft();
        return String.format(
                Locale.ROOT,
                "%s: %s of %d, %s, committed %d, applied %d%s%s",
                this,
                raft.membership(),
                raft.members().size(),
                raft.status(),
                raft.committedIndex(),
                member().view().appliedIndex(),
                member().view().isInStep() ? ", in step" : "",
                leads() ? ", serving" : "");
    }
}

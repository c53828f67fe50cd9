package dev.ebb.consensus.simulation;

import static dev.ebb.server.simulation.Timeline.MS;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Command;
import dev.ebb.commands.Pauses;
import dev.ebb.consensus.Member;
import dev.ebb.consensus.MemberContext;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.setup.AbsentFeatures;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.simulation.GroupMachine.Ending;
import dev.ebb.server.Host;
import dev.ebb.server.Node;
import dev.ebb.server.NodeCore;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.config.ConfigException;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.simulation.Crash;
import dev.ebb.server.simulation.SimulatedMemory;
import dev.ebb.server.simulation.SimulatedProcess;
import dev.ebb.server.simulation.SimulatedWorker;
import dev.ebb.server.simulation.Timeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/** One process, from its start to its death: a real node with a real member, and the threads that would run them. */
final class MemberProcess implements SimulatedProcess {
    private static final long NO_TURN = Long.MAX_VALUE;

    private final List<SimulatedWorker> workers = new ArrayList<>();
    private final List<Caller> callers = new ArrayList<>();
    private final SimulatedGroup group;
    private final GroupMachine machine;
    private final Timeline time;
    private final SimulatedThread serverThread;
    private final SimulatedThread otherThreads;
    private final SimulatedMemory memory;
    private final NodeCore core;
    private final ModelRaft raft;
    private final Member member;
    private final Durability durability;
    private final Node node;
    private final MemberWitness witness;
    private final long startNanos;

    private long turnNanos = NO_TURN;
    private boolean isAlive = true;
    private boolean isInterrupted;

    MemberProcess(SimulatedGroup group, GroupMachine machine, List<String> arguments) {
        this.group = group;
        this.machine = machine;
        time = group.time();
        startNanos = time.nanos();
        serverThread = new SimulatedThread(time, this::run);
        otherThreads = new SimulatedThread(time, this::run);
        memory = new SimulatedMemory(machine.outages());
        time.enter(machine);
        Directives directives = new Directives(machine.thresholds());
        core = new NodeCore(newHost(), directives, new Statistics());
        ConsensusSettings settings = new ConsensusSettings(directives);
        group.wrapper().declare(directives);
        try {
            core.configuration().load(arguments);
            AbsentFeatures.checkSettings(directives);
        } catch (ConfigException | IOException e) {
            throw new IllegalArgumentException(e);
        }
        RaftPort port = new RaftPort(time, group.network(), machine.address(), otherThreads, machine.isOlderRelease());
        raft = new ModelRaft(group, machine, port, settings.electionTimeout(), () -> after(0, () -> {}));
        MemberContext context = new MemberContext(
                core.engine(),
                core.clients(),
                core.shutdown(),
                directives,
                core.statistics(),
                machine.disk(),
                ModelFolder.STAGED,
                this::execute);
        member = new Member(context, settings, machine.address(), raft, port);
        durability = group.wrapper().wrap(member);
        node = new Node(core, durability);
        witness = new MemberWitness(group, machine, core.engine(), member, raft);
        core.engine().executor().observe(memory.failingInCommands(core.engine().keyspace()));
    }

    void start() {
        run(() -> {
            raft.start();
            try {
                core.configuration().loadRest();
                core.engine().access().users().start();
                node.start();
            } catch (ConfigException | IOException e) {
                throw new IllegalStateException(e);
            }
            memory.allowFailures();
            turnWithin(0);
            watch();
        });
    }

    @Override
    public NodeCore core() {
        return core;
    }

    @Override
    public void after(long delayNanos, Runnable event) {
        serverThread.after(delayNanos, withTurn(event));
    }

    /** The machine's own pace is used for every worker, as Raft's syncs share that disk. */
    @Override
    public long scheduleDiskTask(long notBeforeNanos, long slowestNanos) {
        return machine.endOfDiskWork(notBeforeNanos);
    }

    GroupMachine machine() {
        return machine;
    }

    long startNanos() {
        return startNanos;
    }

    Member member() {
        return member;
    }

    Durability durability() {
        return durability;
    }

    ModelRaft raft() {
        return raft;
    }

    MemberWitness witness() {
        return witness;
    }

    Stream<Command> commands() {
        return core.engine().table().allWithSubcommands();
    }

    Caller connect() {
        callers.removeIf(caller -> !caller.isOpen());
        Caller caller = new Caller(group, this);
        callers.add(caller);
        return caller;
    }

    /** As the server itself would, so that it drops the requests that it still holds. */
    void closeConnections() {
        core.clients().all().forEach(Connection::close);
    }

    void terminate() {
        time.note(this, () -> "GETS SIGTERM");
        after(0, () -> core.shutdown().begin("SIGTERM", Set.of(), () -> {}));
    }

    /** Whether it is held up, or is on its way to a stop or a hand-over. */
    boolean isUnsettled() {
        return serverThread.isHeld()
                || otherThreads.isHeld()
                || machine.isDiskStalled()
                || core.engine().pauses().scope() != Pauses.Scope.NONE
                || raft.isTransferringLead();
    }

    /** The threads wake in either order, so the server's may serve clients before Raft has heard any news. */
    void pause(long nanos) {
        serverThread.holdFor(nanos + time.upTo(10 * MS));
        otherThreads.holdFor(nanos + time.upTo(10 * MS));
    }

    void stick(long nanos) {
        serverThread.holdFor(nanos);
    }

    /** Only a process that ends between two turns, with no work in the background, can be asked to give all back. */
    void end() {
        isAlive = false;
        raft.close();
        callers.forEach(Caller::close);
        if (!isInterrupted && !hasBackgroundWork()) {
            node.close();
            memory.assertAllIsBack(this, core.engine().keyspace().buffers());
            group.sight(GroupSighting.MEMORY_ACCOUNTED_FOR);
        }
        release();
    }

    void release() {
        isAlive = false;
        memory.reclaim();
    }

    @Override
    public String toString() {
        return machine.toString();
    }

    private Host newHost() {
        return new Host(
                new Clock(machine::wallMs, machine::readClock),
                time.random().split(),
                time.random().split(),
                memory,
                machine.disk(),
                name -> {
                    SimulatedWorker worker = new SimulatedWorker(time, this);
                    workers.add(worker);
                    return worker;
                },
                (address, listener) -> {
                    throw new AssertionError("a member has dialled " + address + " as a replica would");
                },
                machine.address().address()::port,
                () -> {});
    }

    private boolean hasBackgroundWork() {
        return core.engine().loader().isLoading()
                || core.engine().snapshots().isBusy()
                || !workers.stream().allMatch(SimulatedWorker::isIdle);
    }

    private void watch() {
        member.watch();
        otherThreads.after(Member.TICK.toNanos(), this::watch);
    }

    private void execute(Runnable task) {
        serverThread.queue(withTurn(task));
    }

    private Runnable withTurn(Runnable event) {
        return () -> {
            event.run();
            turnWithin(time.upTo(4 * MS));
        };
    }

    private void turnWithin(long delayNanos) {
        long dueNanos = time.nanos() + delayNanos;
        if (dueNanos < turnNanos) {
            turnNanos = dueNanos;
            serverThread.after(delayNanos, () -> {
                if (turnNanos == dueNanos) {
                    turn();
                }
            });
        }
    }

    private void turn() {
        turnNanos = NO_TURN;
        long waitNanos = node.turn();
        OptionalInt status = core.shutdown().exitStatus();
        if (machine.disk().hasCrashed()) {
            return;
        }
        if (status.isEmpty()) {
            witness.look();
            turnWithin(waitNanos + time.upTo(8 * MS));
            group.noteTurn(machine);
        } else if (status.getAsInt() == 0) {
            machine.goDown(Ending.STOPPED);
        } else if (raft.isRemoved()) {
            machine.goDown(Ending.REMOVED);
        } else {
            machine.goDown(machine.outages().haveStruckMemory() ? Ending.OUT_OF_MEMORY : Ending.GAVE_UP);
        }
    }

    private void run(Runnable work) {
        if (!isAlive) {
            return;
        }
        time.enter(machine);
        try {
            work.run();
        } catch (Crash e) {
            isInterrupted = true;
        } catch (RuntimeException e) {
            isInterrupted = true;
            if (!machine.disk().hasCrashed()) {
                if (!(Failures.cause(e) instanceof MemoryExhaustedException)) {
                    throw new AssertionError("stop: " + this + " has thrown " + e, e);
                }
                machine.goDown(Ending.OUT_OF_MEMORY);
            }
        }
        if (isAlive && machine.disk().hasCrashed()) {
            machine.crash();
        }
    }
}

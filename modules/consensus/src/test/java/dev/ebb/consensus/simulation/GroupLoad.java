package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;

import dev.ebb.consensus.Member;
import dev.ebb.consensus.setup.Acknowledge;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.simulation.SimulatedNetwork.Traffic;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.LockContenders;
import dev.ebb.server.simulation.Orders;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.server.simulation.Workload;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The clients of one seed, and the checks of what they were told. */
final class GroupLoad {
    /** The random commands keep to the databases before it, so they leave the checked keys alone. */
    static final int CHECKED_DATABASE = Workload.DATABASES;

    private static final Set<String> REACH_OTHER_DATABASES = Set.of("select", "swapdb", "flushall");
    private static final List<String> SELECT = List.of("SELECT", Integer.toString(CHECKED_DATABASE));
    private static final String JOURNAL = "journal";
    private static final int MAX_AWAITED_REPLIES = 4;

    private final SimulatedGroup group;
    private final Acknowledge acknowledge;
    private final Timeline time;
    private final Registers registers;
    private final Journal journal;
    private final StateLoad state;
    private final Announcements announcements;

    private final LockContenders contenders;
    private boolean isStopped;

    GroupLoad(SimulatedGroup group, Acknowledge acknowledge) {
        this.acknowledge = acknowledge;
        this.group = group;
        time = group.time();
        registers = new Registers(time, List.of("register:x", "register:y"));
        journal = new Journal(time, JOURNAL, acknowledge, group::sight);
        state = new StateLoad(group);
        announcements = new Announcements(group, acknowledge);
        contenders = new LockContenders(time, CHECKED_DATABASE, "", () -> group.sight(GroupSighting.LOCK_HANDED_OVER));
    }

    /**
     * Some clients only read, because a deposed leader that has taken a write holds back every later reply.
     *
     * @param isCache whether the members have the options of {@link CacheLoad}, whose limit random commands could exceed
     */
    void begin(boolean isCache) {
        long pauseNanos = time.oneOf(80, 150, 250) * MS;
        for (int i = 0; i < 4; i++) {
            int writePercent = i == 0 ? 70 : time.oneOf(0, 0, 10, 50);
            repeat(pauseNanos, new LeaderSeeker(writePercent)::act);
        }
        repeat(60 * MS, announcements::subscribeEverywhere);
        if (time.oneIn(3)) {
            repeat(200 * MS, state::change);
        }
        if (time.oneIn(3)) {
            // A new leader's clock is then often behind the tokens that its predecessor gave.
            time.anyOf(group.machines()).advanceWallClock(time.oneOf(0, 0, 60_000));
            repeat(150 * MS, this::contend);
        }
        if (time.oneIn(3)) {
            Orders orders = new Orders(time, "");
            repeat(200 * MS, () -> sendToAnyLeader(() -> List.of(SELECT, orders.next())));
        }
        if (isCache) {
            repeat(200 * MS, () -> sendToAnyLeader(() -> CacheLoad.nextPipeline(time)));
        } else if (time.oneIn(7)) {
            GroupMachine first = group.machines().get(0);
            Workload workload = new Workload(
                    time,
                    first.process().commands().filter(command -> !REACH_OTHER_DATABASES.contains(command.name())),
                    first::wallMs,
                    false);
            repeat(200 * MS, () -> sendToAnyLeader(workload::nextPipeline));
        }
    }

    void stop() {
        isStopped = true;
        contenders.stop();
    }

    /** Closes every connection that a client has left open, so no write is on its way once the last reads begin. */
    void check(GroupMachine leader) {
        group.closeConnections();
        Caller caller = leader.connect();
        caller.post(SELECT, reply -> {});
        registers.finish(caller);
        Reply text = caller.call("GET " + JOURNAL);
        Referee.check(!(text instanceof Reply.Failure), () -> "liveness: " + leader + " answers " + text);
        journal.check(text instanceof Reply.Nil ? "" : text.text());
        if (acknowledge == Acknowledge.MAJORITY) {
            registers.check();
        }
    }

    void checkState(GroupMachine leader) {
        state.check(leader);
    }

    private void repeat(long longestPauseNanos, Runnable action) {
        time.after(time.random().nextLong(longestPauseNanos), () -> {
            if (!isStopped) {
                action.run();
                repeat(longestPauseNanos, action);
            }
        });
    }

    private void contend() {
        List<GroupMachine> leaders = group.leaders();
        if (!leaders.isEmpty()) {
            contenders.contendAt(new GroupLockVenue(group, time.anyOf(leaders).process()));
        }
    }

    private void sendToAnyLeader(Supplier<List<List<String>>> pipeline) {
        List<GroupMachine> leaders = group.leaders();
        if (!leaders.isEmpty()) {
            Caller caller = time.anyOf(leaders).connect();
            pipeline.get().forEach(command -> caller.post(command, reply -> {}));
            time.after(2 * TIMEOUT, caller::hangUp);
        }
    }

    private void addTimedMember(Caller to) {
        to.post(
                List.of(
                        "SADDEX",
                        "online",
                        "PX",
                        Long.toString(1 + time.upTo(2000)),
                        "MEMBERS",
                        "1",
                        "user:" + time.below(3)),
                reply -> group.sightIf(
                        reply instanceof Reply.Failure failure && failure.text().contains("older release"),
                        GroupSighting.EXTENSION_REFUSED));
    }

    /** A client that looks for the leader, and stays with it until it is kept waiting or turned away. */
    private final class LeaderSeeker {
        private final int writePercent;
        private final long patienceNanos = time.oneOf(1, 2, 8) * TIMEOUT;

        /** It is on this machine's side of any partition, or on both sides if this is null. */
        private final @Nullable GroupMachine neighbour = time.oneIn(4) ? null : time.anyOf(group.machines());

        private @Nullable Caller caller;
        private @Nullable Member leader;
        private long lastIdleNanos;

        LeaderSeeker(int writePercent) {
            this.writePercent = writePercent;
        }

        void act() {
            if (caller != null && caller.awaitedReplies() == 0) {
                lastIdleNanos = time.nanos();
            }
            boolean isTurnedAway = caller == null
                    || !caller.isOpen()
                    || (leader != null && !reaches(leader.view().self()))
                    || (leader == null && caller.awaitedReplies() == 0);
            if (isTurnedAway || time.nanos() - lastIdleNanos > patienceNanos) {
                connect();
            } else if (leader != null && caller.awaitedReplies() < MAX_AWAITED_REPLIES) {
                for (int left = time.oneOf(1, 1, 1, 3); left > 0; left--) {
                    send(caller, leader);
                }
            }
        }

        /** The connection that it gives up stays open, so that a late reply is judged too. */
        private void connect() {
            List<GroupMachine> leaders = group.leaders();
            GroupMachine machine = time.anyOf(leaders.isEmpty() || time.oneIn(5) ? group.machines() : leaders);
            if (!machine.isUp() || !reaches(machine.address())) {
                return;
            }
            Member member = machine.member();
            Caller opened = machine.connect();
            caller = opened;
            leader = null;
            lastIdleNanos = time.nanos();
            opened.post(SELECT, reply -> {
                if (!Reply.ok().equals(reply)) {
                    opened.close();
                }
            });
            opened.post(List.of("ROLE"), reply -> {
                if (reply instanceof Reply.Aggregate
                        && reply.items().get(0).text().equals("master")) {
                    leader = caller == opened ? member : leader;
                } else if (reply != null) {
                    journal.append(opened);
                    opened.hangUp();
                }
            });
        }

        private boolean reaches(PeerAddress server) {
            return neighbour == null || !group.network().isCut(neighbour.address(), server, Traffic.RAFT);
        }

        private void send(Caller to, Member member) {
            group.sightIf(group.leaders().size() > 1, GroupSighting.TWO_LEADERS_SERVED);
            if (time.below(100) >= writePercent) {
                registers.read(to);
                return;
            }
            switch (time.below(11)) {
                case 0 -> announcements.publish(to, member);
                case 1 ->
                    to.post(
                            List.of(
                                    "SET",
                                    "lease:" + time.below(3),
                                    "x".repeat((int) time.upTo(2000)),
                                    "PX",
                                    Long.toString(1 + time.upTo(2000))),
                            reply -> {});
                case 10 -> addTimedMember(to);
                case 2, 3, 4, 5 -> journal.append(to);
                default -> registers.write(to);
            }
        }
    }
}

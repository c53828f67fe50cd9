package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.simulation.GroupMachine.Ending;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only a member that is fit serves or leads. */
@ExtendWith(SilentLog.class)
class UnfitMemberTest {
    /** Far longer than the group may take to do without a member. */
    private static final long LONG_SPELL = 50 * TIMEOUT;

    @AutoClose
    private final SimulatedGroup group = new SimulatedGroup(3);

    private final GroupMachine third = group.machines().get(2);

    @Test
    void aNewMemberWithOtherDatabasesIsRefused() {
        third.configure("--databases 4");
        group.machines().forEach(GroupMachine::start);

        group.await("it gives up", () -> !third.isUp());

        assertThat(third.lastEnding()).isEqualTo(Ending.GAVE_UP);
        assertThat(group.awaitLeader().call("CONSENSUS MEMBERS").items()).hasSize(2);
    }

    @Test
    void aMemberThatReturnsWithOtherDatabasesIsRefused() {
        group.start();
        third.kill();
        third.configure("--databases 4");
        third.start();

        group.await("it gives up", () -> !third.isUp());

        assertThat(third.lastEnding()).isEqualTo(Ending.GAVE_UP);
        assertThat(group.awaitLeader().call("SET k v")).isEqualTo(Reply.ok());
    }

    @Test
    void aMemberThatCannotApplyAnEntryServesNothingAndDoesNotLead() {
        // An older release does not say how many databases it has, so the difference shows only in the log.
        group.allBut(third).forEach(machine -> machine.setOlderRelease(true));
        third.configure("--databases 4");
        GroupMachine leader = group.start();
        Caller client = leader.connect();
        client.call("SET k right");
        client.call("SELECT 9");
        client.call("SET k wrong");
        group.runFor(TIMEOUT);

        assertThat(third.call("GET k").text()).startsWith("LOADING").contains("cannot apply entry");

        // An older leader takes every follower to be fit.
        assertThat(leader.call("FAILOVER TO " + third.hostAndPort())).isEqualTo(Reply.ok());
        group.await("the lead has moved", () -> !leader.leads());

        assertThat(group.awaitLeader()).isNotSameAs(third);
        assertThat(group.awaitLeader().call("GET k")).isEqualTo(Reply.bulk("right"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMemberServesNothingUntilItHasCaughtUp(boolean losesItsFolder) {
        GroupMachine leader = group.start();
        GroupMachine follower = group.allBut(leader).get(0);
        leader.call("INCR n");
        if (losesItsFolder) {
            follower.wipe();
        } else {
            follower.kill();
        }
        IntStream.range(1, 100).forEach(i -> leader.call("INCR n"));
        // Otherwise it could catch up before the client's first request arrives.
        group.isolate(follower, TIMEOUT / 4);
        follower.start();
        Caller client = follower.connect();

        assertThat(client.call("GET n").text()).startsWith("LOADING");
        assertThat(Stream.generate(() -> client.call("GET n"))
                        .limit(1000)
                        .dropWhile(Reply.Failure.class::isInstance)
                        .findFirst())
                .contains(Reply.bulk("100"));
    }

    @Test
    void aMemberDoesNotCatchUpWithALeaderThatHasRestarted() {
        GroupMachine leader = group.start();
        GroupMachine follower = group.allBut(leader).get(0);
        follower.kill();
        IntStream.range(0, 100).forEach(i -> leader.call("INCR n"));
        follower.start();
        // It asks for the commit index only once its leader is back, in the same term and knowing of no commit.
        follower.stick(3 * TIMEOUT / 4);
        group.awaitExactly(
                "it has some of the log", () -> follower.process().raft().committedIndex() > 0);
        leader.kill();
        leader.start();
        Caller client = follower.connect();

        assertThat(Stream.generate(() -> client.call("GET n"))
                        .limit(1000)
                        .dropWhile(Reply.Failure.class::isInstance)
                        .findFirst())
                .contains(Reply.bulk("100"));
    }

    @Test
    void aMemberPublishesNothingThatItReplays() {
        GroupMachine leader = group.start();
        GroupMachine follower = group.allBut(leader).get(0);
        leader.call("PUBLISH news old");
        follower.kill();
        group.isolate(follower, TIMEOUT);
        follower.start();
        List<String> heard = new ArrayList<>();
        Caller subscriber = follower.connect();
        subscriber.onPush(push -> heard.add(push.items().get(2).text()));
        subscriber.call("SUBSCRIBE news");

        group.awaitWhole().call("PUBLISH news fresh");
        group.runFor(TIMEOUT);

        assertThat(heard).containsExactly("fresh");
    }

    @Test
    void withoutStaleDataAFollowerServesOnlyWhileItHasALeader() {
        group.machines().forEach(machine -> machine.configure("--replica-serve-stale-data no"));
        GroupMachine leader = group.start();
        GroupMachine follower = group.allBut(leader).get(0);
        leader.call("SET k v");
        group.runFor(TIMEOUT);

        assertThat(follower.call("GET k")).isEqualTo(Reply.bulk("v"));

        group.isolate(follower, LONG_SPELL);
        group.runFor(2 * TIMEOUT);

        assertThat(follower.call("GET k").text()).startsWith("MASTERDOWN");
    }

    @Test
    void aStuckFollowerThatIsElectedGivesTheLeadAway() {
        GroupMachine leader = group.start();
        GroupMachine stuck = group.allBut(leader).get(0);
        GroupMachine healthy = group.allBut(leader).get(1);
        // Only the stuck one gets this write, so only it can be elected.
        group.network().separate(leader, healthy, LONG_SPELL);
        leader.call("SET k v");
        stuck.stick(LONG_SPELL);
        leader.kill();

        group.await("the healthy member leads", 10 * TIMEOUT, healthy::leads);

        assertThat(healthy.call("GET k")).isEqualTo(Reply.bulk("v"));
    }

    @Test
    void aStuckLeaderKeepsTheLeadOnlyUpToTheBusyThreshold() {
        group.machines().forEach(machine -> machine.configure("--busy-reply-threshold " + 10 * TIMEOUT / MS));
        GroupMachine stuck = group.start();
        BooleanSupplier isReplaced = () -> group.allBut(stuck).stream().anyMatch(GroupMachine::leads);
        stuck.stick(LONG_SPELL);

        group.runFor(8 * TIMEOUT);
        assertThat(isReplaced.getAsBoolean()).isFalse();

        group.await("another member leads", 5 * TIMEOUT, isReplaced);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnfitLeaderStepsDownWhenRaftRefusesToHandOver(boolean isStuck) {
        group.machines().forEach(machine -> machine.configure("--busy-reply-threshold 1"));
        GroupMachine unfit = group.start();
        GroupMachine joiner = group.allBut(unfit).get(0);
        GroupMachine healthy = group.allBut(unfit).get(1);
        // Raft hands nothing over while it is adding a member, and this one's disk makes that last.
        joiner.wipe();
        joiner.start();
        group.awaitExactly("it is joining", () -> joiner.folder().membership() == Membership.JOINING);
        joiner.stallDisk(LONG_SPELL);
        group.runFor(2 * TIMEOUT);
        long term = unfit.member().view().term();

        if (isStuck) {
            unfit.stick(LONG_SPELL);
        } else {
            unfit.process().raft().setFailsNextAppend(true);
            unfit.connect().post("SET k unknown");
        }

        group.await(
                "a member serves in a later term",
                20 * TIMEOUT,
                () -> Stream.of(unfit, healthy)
                        .anyMatch(machine ->
                                machine.leads() && machine.member().view().term() > term));
    }

    @Test
    void aMemberThatIsShuttingDownIsNoHeir() {
        GroupMachine leader = group.start();
        GroupMachine stopping = group.allBut(leader).get(0);
        beginLongShutdown(stopping);

        assertThat(leader.call("FAILOVER TO " + stopping.hostAndPort()).text())
                .startsWith("ERR")
                .contains("is shutting down");
    }

    @Test
    void aMemberThatIsElectedWhileItIsShuttingDownGivesTheLeadAway() {
        GroupMachine leader = group.start();
        GroupMachine stopping = group.allBut(leader).get(0);
        GroupMachine healthy = group.allBut(leader).get(1);
        beginLongShutdown(stopping);
        // Only the one that is stopping gets this write, so only it can be elected.
        group.network().separate(leader, healthy, LONG_SPELL);
        leader.call("SET k v");
        leader.kill();

        group.await("the healthy member leads", 10 * TIMEOUT, healthy::leads);
    }

    @Test
    void aLeaderWhoseDiskHasStalledGivesTheLeadAway() {
        GroupMachine stalled = group.start();
        stalled.stallDisk(LONG_SPELL);
        CompletableFuture<Reply> write = stalled.connect().post("SET k unsynced");

        group.await(
                "another member leads",
                5 * TIMEOUT,
                () -> group.allBut(stalled).stream().anyMatch(GroupMachine::leads));

        assertThat(group.awaitLeaderAmong(group.allBut(stalled)).call("SET k v"))
                .isEqualTo(Reply.ok());
        group.await("the first write has lost its connection", write::isDone);
        assertThat(write).isCompletedWithValue(null);
    }

    /** Its last step never ends, which stands for the saving of much data. */
    private void beginLongShutdown(GroupMachine machine) {
        machine.process().core().shutdown().add((options, done) -> {});
        machine.terminate();
        group.runFor(TIMEOUT);
    }
}

package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code consensus-acknowledge leader} lets go before its commit, and what it does not. */
@ExtendWith(SilentLog.class)
class EarlyRepliesTest {
    /** Long enough for a reply that waits for nothing, and well within the limit of the lag. */
    private static final long MOMENT = TIMEOUT / 8;

    @AutoClose
    private final SimulatedGroup group = new SimulatedGroup(3);

    @Test
    void aLeaderThatIsCutOffAnswersOnlyForHalfATimeOutAndThoseWritesAreLost() {
        GroupMachine leader = start(group);
        leader.call("SET k old");
        group.runFor(5 * TIMEOUT);
        group.isolate(leader, 10 * TIMEOUT);

        assertThat(postAndPause(leader.connect(), "SET k new")).isCompletedWithValue(Reply.ok());
        group.runFor(TIMEOUT / 2 - MOMENT);
        assertThat(postAndPause(leader.connect(), "GET k")).isNotDone();
        assertThat(postAndPause(leader.connect(), "SET k late")).isNotDone();

        group.awaitLeaderAmong(group.allBut(leader));
        group.awaitWhole();
        assertThat(group.machines()).allMatch(machine -> machine.call("GET k").equals(Reply.bulk("old")));
    }

    @Test
    void aReplyWaitsOnceMoreThan16MebibytesHaveNotCommitted() {
        GroupMachine leader = start(group);
        group.isolate(leader, 10 * TIMEOUT);
        Caller caller = leader.connect();
        CompletableFuture<@Nullable Reply> reply = new CompletableFuture<>();
        caller.post(List.of("EVAL", "return redis.call('SET', 'k', string.rep('x', 2^24))", "0"), reply::complete);
        group.runFor(MOMENT);

        assertThat(leader.member().context().engine().keyspace().size()).isOne();
        assertThat(reply).isNotDone();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "LOCK ACQUIRE lock me 60000",
                "LOCK RENEW lock me 60000",
                "LOCK RELEASE lock me",
                "LOCK INFO lock",
                "MULTI;LOCK ACQUIRE lock me 60000;EXEC",
                "EVAL return(redis.call('LOCK','ACQUIRE','lock','me',60000)) 0",
                "ACL SETUSER shop on",
                "SET k v;WAIT 1 0",
                "SET k v;WAIT 2 1",
                "SET k v;WAITAOF 1 0 0"
            })
    void someRepliesAlwaysWaitForTheirCommit(String commands) {
        GroupMachine leader = start(group);
        leader.stallDisk(2 * MOMENT);
        leader.connect().post("SET unsynced 1");
        Caller caller = leader.connect();
        List<CompletableFuture<@Nullable Reply>> replies =
                Stream.of(commands.split(";")).map(caller::post).toList();
        CompletableFuture<@Nullable Reply> last = replies.get(replies.size() - 1);

        assertThat(postAndPause(leader.connect(), "SET other 1")).isDone();
        assertThat(last).isNotDone();
        group.await("it has committed", last::isDone);
        assertThat(last.join()).isNotNull().isNotInstanceOf(Reply.Failure.class);
    }

    @Test
    void aWokenWaiterGetsItsLockOnlyOnceThatHasCommitted() {
        GroupMachine leader = start(group);
        leader.call("LOCK ACQUIRE lock first 60000");
        Caller waiter = leader.connect();
        CompletableFuture<@Nullable Reply> grant = postAndPause(waiter, "LOCK ACQUIRE lock second 60000 WAIT 0");
        leader.stallDisk(2 * MOMENT);

        assertThat(postAndPause(leader.connect(), "DEL lock")).isCompletedWithValue(Reply.integer(1));
        assertThat(grant).isNotDone();
        group.await("it has committed", grant::isDone);
        assertThat(grant.join()).isInstanceOf(Reply.Int.class);

        leader.stallDisk(2 * MOMENT);
        assertThat(postAndPause(waiter, "SET k v")).isDone();
    }

    @Test
    void aChangeOfTheSettingHoldsForTheNextReply() {
        GroupMachine leader = start(group);
        leader.call("CONFIG SET consensus-acknowledge majority");
        leader.stallDisk(2 * MOMENT);
        assertThat(postAndPause(leader.connect(), "SET k 1")).isNotDone();

        leader.call("CONFIG SET consensus-acknowledge leader");
        leader.stallDisk(2 * MOMENT);
        assertThat(postAndPause(leader.connect(), "SET k 2")).isDone();
    }

    @Test
    void writesShareBatchesAndAnIdleLeaderWritesNothing() {
        GroupMachine leader = start(group);
        long before = leader.process().raft().committedIndex();
        Caller caller = leader.connect();
        for (int i = 0; i < 100; i++) {
            caller.post("INCR n");
            group.runFor(TIMEOUT / 200);
        }
        group.runFor(10 * TIMEOUT);

        assertThat(leader.process().raft().committedIndex() - before).isBetween(3L, 8L);
        assertThat(group.machines()).allMatch(machine -> machine.call("GET n").equals(Reply.bulk("100")));
    }

    @Test
    void aHandOverLosesNothing() {
        GroupMachine leader = start(group);
        Caller caller = leader.connect();
        IntStream.range(0, 3).forEach(i -> caller.call("INCR n"));
        caller.call("FAILOVER");

        assertThat(group.awaitLeaderAmong(group.allBut(leader)).call("GET n")).isEqualTo(Reply.bulk("3"));
    }

    @Test
    void aGroupOfOneCommitsWhatItHasAcknowledgedBeforeItStops() {
        try (SimulatedGroup one = new SimulatedGroup(1)) {
            GroupMachine node = start(one);
            node.stallDisk(TIMEOUT);
            Caller caller = node.connect();
            IntStream.range(0, 3).forEach(i -> caller.call("INCR n"));
            node.terminate();
            one.await("it has stopped", () -> !node.isUp());

            assertThat(one.start().call("GET n")).isEqualTo(Reply.bulk("3"));
        }
    }

    @Test
    void aDiskThatHangsDoesNotKeepANodeFromStopping() {
        try (SimulatedGroup one = new SimulatedGroup(1)) {
            GroupMachine node = start(one);
            node.stallDisk(1000 * TIMEOUT);
            node.call("SET k v");
            node.terminate();
            one.await("it has stopped", () -> !node.isUp());

            assertThat(node.lastEnding()).isEqualTo(GroupMachine.Ending.STOPPED);
        }
    }

    private static GroupMachine start(SimulatedGroup started) {
        started.machines().forEach(machine -> machine.configure("--consensus-acknowledge leader"));
        GroupMachine leader = started.start();
        started.runFor(TIMEOUT);
        return leader;
    }

    private CompletableFuture<@Nullable Reply> postAndPause(Caller caller, String command) {
        CompletableFuture<@Nullable Reply> reply = caller.post(command);
        group.runFor(MOMENT);
        return reply;
    }
}

package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;
import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.state.MovePhase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of the clients that wait for, watch, cache or have locked the keys of a slot that moves. */
@ExtendWith(SilentLog.class)
class ReleasedClientsTest {
    private static final String MOVING = Integer.toString(slotOf("{m}"));

    private final SimulatedCluster cluster = new SimulatedCluster(2, 3).form();
    private final GroupMachine source = cluster.leader(0);

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void blockedClientsAreSentToTheNewOwnerAndOthersWaitOn() {
        source.call("LOCK ACQUIRE {m}lock holder 1000000");
        source.call("XGROUP CREATE {m}stream group $ MKSTREAM");
        List<CompletableFuture<Reply>> moving = List.of(
                source.connect().post("BLPOP {m}one {m}other 0"),
                source.connect().post("BZPOPMIN {m}zset 0"),
                source.connect().post("XREADGROUP GROUP group me BLOCK 0 STREAMS {m}stream >"),
                source.connect().post("LOCK ACQUIRE {m}lock waiter 1000 WAIT 1000000"),
                readerOn(follower()).post("XREAD BLOCK 0 STREAMS {m}stream $"));
        CompletableFuture<Reply> staying = source.connect().post("BLPOP {s}list 0");
        cluster.runFor(TIMEOUT);
        assertThat(moving).noneMatch(CompletableFuture::isDone);

        cluster.move(MOVING, 1);

        assertThat(moving)
                .allSatisfy(reply ->
                        assertThat(cluster.redirectionIn(reply.getNow(null))).isEqualTo(cluster.leader(1)));
        assertThat(staying).isNotDone();
        assertThat(source.info("blocked_clients")).isEqualTo("1");
        assertThat(source.info("total_blocking_keys")).isEqualTo("1");
    }

    @Test
    void aTimeOutInTheHoldIsAnsweredAndAWaiterThatIsWokenThereWaitsForItsEnd() {
        long soonMs = TIMEOUT / MS / 2;
        source.call("LOCK ACQUIRE {m}lock holder " + soonMs);
        CompletableFuture<Reply> woken = source.connect().post("LOCK ACQUIRE {m}lock waiter 1000000 WAIT 1000000");
        CompletableFuture<Reply> timed = source.connect().post("BLPOP {m}list " + soonMs / 1000.0);
        cluster.await("both wait", () -> source.info("blocked_clients").equals("2"));
        holdUntilAborted();

        cluster.runFor(TIMEOUT * 3 / 4);
        assertThat(context(source).state().held().isEmpty()).isFalse();
        assertThat(timed).isCompletedWithValue(source.call("BLPOP {s}list 0.001"));
        assertThat(woken).isNotDone();

        cluster.await("the waiter is served", woken::isDone);
        assertThat(woken.join().number()).isPositive();
        assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
        assertThat(cluster.leader(1).call("GET {m}lock")).isEqualTo(Reply.bulk("waiter"));
    }

    @Test
    void aWaiterThatIsWokenInTheHoldIsRedirectedByTheRelease() {
        source.call("LOCK ACQUIRE {m}lock holder " + TIMEOUT / MS / 4);
        CompletableFuture<Reply> woken = source.connect().post("LOCK ACQUIRE {m}lock waiter 1000000 WAIT 1000000");
        cluster.beginMove(MOVING, 1);
        cluster.awaitEntered(1, MovePhase.READY).stick(TIMEOUT / 2);

        cluster.awaitJob();

        assertThat(cluster.redirectionIn(woken.getNow(null))).isEqualTo(cluster.leader(1));
        assertThat(cluster.leader(1).call("EXISTS {m}lock")).isEqualTo(Reply.integer(0));
    }

    @Test
    void onlyAWatchOnTheReleasedSlotFailsItsTransaction() {
        Caller moving = source.connect();
        Caller staying = source.connect();
        moving.call("WATCH {m}missing");
        staying.call("WATCH {s}missing");

        cluster.move(MOVING, 1);

        incrementInTransaction(moving);
        assertThat(source.call("EXISTS {s}count")).isEqualTo(Reply.integer(0));
        incrementInTransaction(staying);
        assertThat(source.call("GET {s}count")).isEqualTo(Reply.bulk("1"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void trackingClientsAreToldToDropWhatTheyHaveReadThere(boolean onLeader) {
        source.call("SET {m}stored v");
        GroupMachine node = onLeader ? source : follower();
        List<Reply> toReader = new ArrayList<>();
        List<Reply> toListener = new ArrayList<>();
        Caller reader = trackingOn(node, "ON", toReader);
        trackingOn(node, "ON BCAST", toListener);
        cluster.runFor(TIMEOUT);
        List.of("{m}stored", "{m}missing", "{s}missing").forEach(key -> reader.call("GET " + key));
        toListener.clear();

        cluster.move(MOVING, 1);
        cluster.runFor(TIMEOUT);

        assertThat(toReader).hasSize(2);
        assertThat(toReader.toString()).contains("{m}stored", "{m}missing");
        assertThat(toListener).singleElement().asString().contains("invalidate").doesNotContain("{m}");
        assertThat(node.info("tracking_total_keys")).isEqualTo("1");
    }

    @Test
    void aTiedLockMovesWithItsLeaseAndHoldsUpNoOtherRelease() {
        Caller holder = source.connect();
        holder.call("LOCK ACQUIRE {m}lock me 1000000 CONNECTION");
        holder.call("LOCK ACQUIRE {s}lock me 1000000 CONNECTION");
        cluster.beginMove(MOVING, 1);
        cluster.awaitEntered(1, MovePhase.READY);
        holder.hangUp();
        cluster.awaitJob();
        cluster.runFor(TIMEOUT);

        assertThat(source.call("EXISTS {s}lock")).isEqualTo(Reply.integer(0));
        assertThat(cluster.leader(1).call("GET {m}lock")).isEqualTo(Reply.bulk("me"));
    }

    @Test
    void aTieDoesNotComeBackWithItsSlot() {
        Caller holder = source.connect();
        holder.call("LOCK ACQUIRE {m}lock me 1000000 CONNECTION");
        cluster.move(MOVING, 1);
        cluster.move(MOVING, 0);
        holder.hangUp();
        cluster.runFor(TIMEOUT);

        assertThat(source.call("GET {m}lock")).isEqualTo(Reply.bulk("me"));
    }

    @Test
    void anImportedLockWithTheSameTokenLeavesALocalTieAlone() {
        cluster.move(Integer.toString(slotOf("{t}")), 1);
        GroupMachine target = cluster.leader(1);
        // Two shards give the same token if both grant a lock in the same millisecond.
        List.of(source, target)
                .forEach(leader -> context(leader).keyspace().fencingTokens().raiseTo(1L << 52));
        Caller holder = target.connect();
        assertThat(holder.call("LOCK ACQUIRE {t}lock me 1000000 CONNECTION"))
                .isEqualTo(source.call("LOCK ACQUIRE {m}lock other 1000000"));
        cluster.move(MOVING, 1);

        target.call("LOCK RELEASE {m}lock other");
        holder.hangUp();
        cluster.runFor(TIMEOUT);

        assertThat(target.call("EXISTS {t}lock")).isEqualTo(Reply.integer(0));
    }

    private static void incrementInTransaction(Caller client) {
        List.of("MULTI", "INCR {s}count", "EXEC").forEach(client::call);
    }

    private static Caller readerOn(GroupMachine node) {
        Caller reader = node.connect();
        reader.call("READONLY");
        return reader;
    }

    private static Caller trackingOn(GroupMachine node, String options, List<Reply> pushes) {
        Caller client = readerOn(node);
        client.onPush(pushes::add);
        client.call("HELLO 3");
        client.call("CLIENT TRACKING " + options);
        return client;
    }

    private GroupMachine follower() {
        return cluster.group(0).machines().stream()
                .filter(machine -> !machine.leads())
                .findFirst()
                .orElseThrow();
    }

    private void holdUntilAborted() {
        cluster.beginMove(MOVING, 1);
        cluster.awaitEntered(1, MovePhase.READY);
        cluster.separate(0, 1, 2 * TIMEOUT);
    }
}

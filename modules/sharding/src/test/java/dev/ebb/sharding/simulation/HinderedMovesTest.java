package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;
import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.Pauses;
import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.state.MovePhase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves beside a side that is full, paused, slow or stopping. Shard 0 is the source, unless a test says otherwise. */
@ExtendWith(SilentLog.class)
class HinderedMovesTest {
    private static final String MOVING = Integer.toString(slotOf("{m}"));
    private static final String SETTLED = Integer.toString(slotOf("{t}"));
    private static final String VALUE = "v".repeat(1000);
    private static final Reply OK = Reply.ok();

    private final SimulatedCluster cluster = new SimulatedCluster(2, 1).threshold("move-piece-bytes", 1024);

    @AfterEach
    void close() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "noeviction"})
    void aMoveThatCannotFitFailsBeforeTheTargetGetsOrEvictsAKey(String policy) {
        cluster.form().move(SETTLED, 1);
        fill("{t}", 50);
        fill("{m}", 300);
        GroupMachine target = limitTarget(policy, 20_000);
        long peakBytes = context(target).keyspace().memory().peakBytes();

        cluster.beginMove(MOVING, 1);
        Job job = cluster.awaitJob();

        assertThat(target.call("DBSIZE")).isEqualTo(Reply.integer(50));
        assertThat(context(target).keyspace().memory().peakBytes()).isEqualTo(peakBytes);
        assertThat(job.state()).isEqualTo(Job.State.FAILED);
        assertThat(job.problem()).contains("maxmemory");
        assertThat(cluster.leader(0).call("DBSIZE")).isEqualTo(Reply.integer(300));
    }

    @Test
    void smallSlotsOfALargeSourceFitASmallTarget() {
        cluster.form();
        fill("{t}", 300);
        for (int i = 0; i < 100; i++) {
            cluster.call("{m}", "SET {m}" + i + " v");
        }
        GroupMachine target = limitTarget("noeviction", 40_000);

        cluster.move(MOVING, 1);

        assertThat(target.call("DBSIZE")).isEqualTo(Reply.integer(100));
    }

    @Test
    void aTargetWhoseWritesArePausedDoesNotGetTheSlotsHeld() {
        cluster.form().call("{m}", "SET {m}k v");
        pauseTarget(10 * TIMEOUT);

        cluster.beginMove(MOVING, 1);
        for (int i = 0; i < 16; i++) {
            cluster.runFor(TIMEOUT / 2);
            assertThat(context(cluster.leader(0)).state().held().isEmpty()).isTrue();
        }

        assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
    }

    /** A hand-over is such a pause. Ratis refuses appends during one, and a failed append costs a rebuild. */
    @Test
    void aLeaderWhoseCommandsAreAllPausedLogsNoNewMap() {
        GroupMachine paused = cluster.form().leader(1);
        paused.call("CLIENT PAUSE " + 3 * TIMEOUT / MS + " ALL");
        long offset = context(paused).keyspace().effects().offset();

        cluster.beginMove(MOVING, 1);
        cluster.runFor(2 * TIMEOUT);

        assertThat(context(paused).keyspace().effects().offset()).isEqualTo(offset);
        assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
    }

    @Test
    void functionsChangeOnATargetThatAwaitsTheOutcomeWhileAFlushWaits() {
        cluster.form().beginMove(MOVING, 1);
        GroupMachine target = cluster.awaitEntered(1, MovePhase.READY);
        cluster.separate(0, 1, 10 * TIMEOUT);

        assertThat(target.call("FUNCTION FLUSH")).isEqualTo(OK);
        assertThat(target.call("FLUSHALL").toString()).contains("CLUSTERDOWN");
    }

    @Test
    void aSourceThatSavesAtShutdownDoesNotWaitForItsExport() {
        cluster.form();
        fill("{m}", 100);
        GroupMachine source = stallExport();

        source.connect().post(List.of("SHUTDOWN", "SAVE"), reply -> {});
        cluster.runFor(2 * TIMEOUT);

        assertThat(source.isUp()).isFalse();
        source.start();
        assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
        assertThat(cluster.leader(1).call("DBSIZE")).isEqualTo(Reply.integer(100));
    }

    @Test
    void aWriterThatWaitsForABigValueDoesNotSpinTheSource() {
        cluster.threshold("big-value-bytes", 4096).form();
        List<String> push = new ArrayList<>(List.of("RPUSH", "{m}list"));
        for (int i = 0; i < 100; i++) {
            push.add(VALUE);
        }
        cluster.call("{m}", push);
        GroupMachine source = stallExport();
        AtomicInteger turns = new AtomicInteger();
        cluster.group(0).afterEachTurn(machine -> turns.incrementAndGet());

        CompletableFuture<@Nullable Reply> pushed = source.connect().post("RPUSH {m}list last");
        cluster.runFor(TIMEOUT);

        assertThat(pushed).isNotDone();
        assertThat(turns.get()).isLessThan(60);
        cluster.await("the writer is served", pushed::isDone);
        assertThat(pushed.join()).isEqualTo(Reply.integer(101));
    }

    @Test
    void scriptsThatDeclareNoKeysAreSlowedLikeOtherWriters() {
        cluster.threshold("move-tail-bytes", 10_000).form();
        fill("{m}", 100);

        assertWritersWait(i -> List.of("EVAL", "return redis.call('SET', '{m}new', ARGV[1])", "0", VALUE));
    }

    @Test
    void oldValuesThatShortWritesPushIntoTheExportAreBounded() {
        cluster.threshold("move-tail-bytes", 10_000).form();
        fill("{m}", 100);

        assertWritersWait(i -> List.of("SET", "{m}" + i, "v"));
    }

    @Test
    void anExportLeavesMostOfTheBuffersToClients() {
        cluster.form();
        fill("{m}", 100);
        cluster.leader(0).call("CONFIG SET maxmemory-buffers 100000");

        assertWritersWait(i -> List.of("SET", "{m}new", VALUE));
    }

    /** Sends 100 writes, each after the reply to the last, while the target takes nothing. */
    private void assertWritersWait(IntFunction<List<String>> write) {
        GroupMachine source = stallExport();
        List<@Nullable Reply> replies = new ArrayList<>();
        source.call("CONFIG SET consensus-acknowledge leader");
        writeOn(source.connect(), write, replies);

        cluster.runFor(3 * TIMEOUT);

        assertThat(replies).hasSizeBetween(5, 50).containsOnly(OK);
        assertThat(source.call("SET {t}other v")).isEqualTo(OK);
        assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
        cluster.await("no writer waits any more", () -> replies.size() == 100);
    }

    private static void writeOn(Caller caller, IntFunction<List<String>> write, List<@Nullable Reply> replies) {
        caller.post(write.apply(replies.size()), reply -> {
            replies.add(reply);
            if (reply != null && replies.size() < 100) {
                writeOn(caller, write, replies);
            }
        });
    }

    /** Returns the source's leader, whose pieces the target leaves unanswered for just less than their time-out. */
    private GroupMachine stallExport() {
        cluster.beginMove(MOVING, 1);
        GroupMachine target = cluster.awaitEntered(1, MovePhase.IMPORTING);
        context(target).engine().pauses().set(this, Pauses.Scope.WRITES);
        target.server()
                .after(9 * TIMEOUT / 2, () -> context(target).engine().pauses().set(this, Pauses.Scope.NONE));
        cluster.runFor(TIMEOUT / 2);
        return cluster.leader(0);
    }

    private void pauseTarget(long nanos) {
        assertThat(cluster.leader(1).call("CLIENT PAUSE " + nanos / MS + " WRITE"))
                .isEqualTo(OK);
    }

    private GroupMachine limitTarget(String policy, long spareBytes) {
        GroupMachine target = cluster.leader(1);
        long limit = context(target).keyspace().memory().usedBytes() + spareBytes;
        target.call("CONFIG SET maxmemory-policy " + policy + " maxmemory " + limit);
        return target;
    }

    private void fill(String tag, int count) {
        List<String> words = new ArrayList<>(List.of("MSET"));
        for (int i = 0; i < count; i++) {
            words.addAll(List.of(tag + i, VALUE));
        }
        cluster.call(tag, words);
    }
}

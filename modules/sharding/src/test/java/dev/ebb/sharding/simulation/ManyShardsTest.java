package dev.ebb.sharding.simulation;

import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.state.MovePhase;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Counts what it costs a cluster to have many shards. docs/testing.md gives the figures that it prints. */
@ExtendWith(SilentLog.class)
class ManyShardsTest {
    /** The default. */
    private static final int ELECTION_TIMEOUT_MS = 1000;

    private static final int COUNTED_SECONDS = 3;

    @ParameterizedTest
    @CsvSource({"3, 3", "10, 1"})
    void eachLeaderCallsEveryOtherNodeTwiceInAnElectionTimeOut(int shards, int groupSize) {
        try (SimulatedCluster cluster = new SimulatedCluster(shards, groupSize)) {
            form(cluster);
            count(cluster);
        }
    }

    @Tag("soak")
    @ParameterizedTest
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    @CsvSource({"10, 3", "100, 1"})
    void aLargeClusterMovesSlotsThroughACrash(int shards, int groupSize) {
        try (SimulatedCluster cluster = new SimulatedCluster(shards, groupSize)) {
            form(cluster);
            count(cluster);
            cluster.call("k", "SET k v");

            cluster.beginMove(Integer.toString(slotOf("k")), 0);
            GroupMachine target = cluster.awaitCommitted(0, MovePhase.READY);
            target.kill();
            target.start();

            assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
            cluster.awaitAgreement();
            assertThat(cluster.leader(0).call("GET k")).isEqualTo(Reply.bulk("v"));
        }
    }

    /** Gives each shard an even share of the slots. */
    private static void form(SimulatedCluster cluster) {
        cluster.machines().forEach(GroupMachine::makeClockReadingsFree);
        cluster.configure("--consensus-election-timeout " + ELECTION_TIMEOUT_MS)
                .start()
                .create();
        int shards = cluster.groups().size();
        StringBuilder job = new StringBuilder("SHARDS MOVE");
        for (int i = 1; i < shards; i++) {
            cluster.leader(0).connect().post("SHARDS ADD " + cluster.leader(i).address());
            job.append(" " + SlotSet.range(i * HashSlots.COUNT / shards, (i + 1) * HashSlots.COUNT / shards - 1) + " "
                    + i);
        }
        cluster.await("all groups are shards", () -> cluster.map().shards().size() == shards);
        cluster.leader(0).call(job.toString());
        assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
        cluster.awaitAgreement();
    }

    private static void count(SimulatedCluster cluster) {
        Set<List<PeerAddress>> links = new HashSet<>();
        LongSummaryStatistics bytes = new LongSummaryStatistics();
        cluster.network().onCall(call -> {
            if (call.topic() == Links.Topic.SHARD) {
                links.add(List.of(call.from(), call.to()));
                bytes.accept(call.requestBytes());
            }
        });
        cluster.runFor(COUNTED_SECONDS * Timeline.SECOND);
        cluster.network().onCall(call -> {});

        int shards = cluster.groups().size();
        int nodes = cluster.machines().size();
        long callsPerSecond = bytes.getCount() / COUNTED_SECONDS;
        int mapBytes = Line.of(cluster.map()).toString().length();
        System.out.printf(
                Locale.ROOT,
                "%d shards on %d nodes: %d links, %d calls a second of %.0f bytes, and a map of %d bytes%n",
                shards,
                nodes,
                links.size(),
                callsPerSecond,
                bytes.getAverage(),
                mapBytes);
        assertThat(links).hasSize(shards * (nodes - 1));
        assertThat(callsPerSecond).isBetween(links.size() * 3L / 2, links.size() * 2L);
        assertThat(mapBytes).isLessThan(200 + 110 * shards + 20 * nodes);
    }
}

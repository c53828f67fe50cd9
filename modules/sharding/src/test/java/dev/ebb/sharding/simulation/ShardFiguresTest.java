package dev.ebb.sharding.simulation;

import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.sharding.context.ShardContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SilentLog.class)
class ShardFiguresTest {
    private final SimulatedCluster cluster = new SimulatedCluster(2, 3).form();

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void aSlotsUsageIsThatOfItsKeysAndMovesWithThem() {
        cluster.call("a", "SET a 1");
        cluster.call("a", "RPUSH {a}list " + "item ".repeat(300).strip());
        GroupMachine source = cluster.leader(0);
        long bytes = source.call("MEMORY USAGE a").number()
                + source.call("MEMORY USAGE {a}list").number();

        assertThat(source.call("SHARDS USAGE 0"))
                .isEqualTo(Reply.array(
                        Reply.bulk("0"),
                        Reply.array(Reply.array(Reply.integer(slotOf("a")), Reply.integer(2), Reply.integer(bytes)))));

        cluster.move("0-16383", 1);

        assertThat(source.call("SHARDS USAGE 0").items().get(1).items()).isEmpty();
        assertThat(cluster.leader(1).call("SHARDS USAGE 0").items().get(1).items())
                .singleElement()
                .satisfies(row -> assertThat(row.items()).startsWith(Reply.integer(slotOf("a")), Reply.integer(2)));
        assertThat(source.call("SHARDS USAGE -1").text()).isEqualTo("ERR invalid cursor");
    }

    @Test
    void aHoldShowsWhileItLastsAndItsAbortIsCountedWithItsLength() {
        cluster.call("k", "SET k v");
        GroupMachine source = cluster.leader(0);
        ShardContext context = SimulatedCluster.context(source);
        long timeoutMs = context.timeout().toMillis();
        cluster.beginMove("0-16383", 1);
        cluster.awaitExactly("the hold", () -> !context.state().held().isEmpty());

        cluster.separate(0, 1, 2 * context.timeout().toNanos());

        cluster.await("the hold to show", () -> source.info("shard_move_phase").equals("holding"));
        assertThat(source.info("shard_move_keys_sent")).isEqualTo("1");
        assertThat(source.info("shard_job_slots_left")).isEqualTo("16384");
        cluster.await("the abort", () -> source.info("shard_moves_aborted").equals("1"));
        assertThat(Long.parseLong(source.info("shard_last_hold_ms"))).isBetween(timeoutMs, 2 * timeoutMs);

        cluster.awaitJob();

        assertThat(source.info("shard_moves_released")).isEqualTo("1");
        assertThat(Long.parseLong(source.info("shard_last_hold_ms"))).isLessThan(timeoutMs);
        assertThat(source.info("shard_move_phase")).isEqualTo("none");
        assertThat(source.info("shard_slots")).isEqualTo("0");
        assertThat(cluster.leader(1).info("shard_keys")).isEqualTo("1");
    }
}

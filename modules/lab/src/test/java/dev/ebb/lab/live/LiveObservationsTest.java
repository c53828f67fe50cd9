package dev.ebb.lab.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.HostPort;
import dev.ebb.lab.discovery.NodeMap;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Actor;
import dev.ebb.resp.Reply;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LiveObservationsTest {
    private static final SlotSet LOW = SlotSet.range(0, 8191);
    private static final SlotSet HIGH = SlotSet.ALL.without(LOW);

    @Test
    void timeThatGoesUnusedAllowsNoBurst() {
        Pace pace = new Pace(100);
        long laterNanos = System.nanoTime() + Duration.ofMinutes(1).toNanos();

        assertThat(Stream.generate(() -> pace.reserve(laterNanos).toMillis()).limit(3))
                .containsExactly(0L, 10L, 20L);
    }

    @Test
    void anOutageRunsFromOneAnswerToTheNextAndALateTimeOutAddsNone() {
        OutageLog log = new OutageLog("primary");
        log.observe(answer(Event.Outcome.OK, 0, 10));
        log.observe(answer(Event.Outcome.REFUSED, 20, 30));
        log.observe(answer(Event.Outcome.OK, 900, 910));
        log.observe(answer(Event.Outcome.UNKNOWN, 15, 2015));
        log.observe(answer(Event.Outcome.OK, 2020, 2030));
        log.observe(answer(Event.Outcome.OK, 2040, 2800));
        log.observe(answer(Event.Outcome.UNKNOWN, 2810, 4810));

        assertThat(log.until(5_000_000))
                .extracting(outage -> outage.startUs() / 1000, outage -> outage.endUs() / 1000)
                .containsExactly(tuple(10L, 910L), tuple(2030L, 2800L), tuple(2800L, 5000L));
    }

    @Test
    void aFailoverCountsOnceForAllItsSlotsAndAMoveIsNoFailover() {
        NodeMap first = topology(shard(LOW, 1), shard(HIGH, 2));
        PrimaryChanges changes = new PrimaryChanges(first, TestSlot.choose("p:", first, true), true);
        SlotSet moving = SlotSet.range(0, 1023);

        changes.observe(topology(shard(LOW, 1), shard(HIGH, 3)), 1);
        changes.observe(topology(shard(LOW.without(moving), 1), shard(HIGH.with(moving), 3)), 2);

        assertThat(changes.failovers()).isEqualTo(1);
        assertThat(changes.moves()).isEqualTo(1);
        assertThat(changes.events()).hasSize(9);
    }

    @Test
    void everyShardGetsASlotUnlessThePrefixHasAHashTag() {
        SlotSet tiny = SlotSet.range(7, 7);
        NodeMap topology = topology(shard(tiny, 1), shard(SlotSet.ALL.without(tiny), 2));

        assertThat(TestSlot.choose("p:", topology, false)).hasSize(2).anyMatch(slot -> slot.number() == 7);
        assertThat(TestSlot.choose("{p}:", topology, false)).hasSize(1);
    }

    private static Actor.Answer answer(Event.Outcome outcome, long startMs, long endMs) {
        return new Actor.Answer(outcome, Reply.nil(), startMs * 1000, endMs * 1000);
    }

    private static NodeMap topology(NodeMap.ShardNodes... shards) {
        return new NodeMap(List.of(shards));
    }

    private static NodeMap.ShardNodes shard(SlotSet slots, int node) {
        return new NodeMap.ShardNodes(slots, new HostPort("node-" + node, 1), "", List.of());
    }
}

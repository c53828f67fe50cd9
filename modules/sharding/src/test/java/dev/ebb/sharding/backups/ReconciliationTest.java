package dev.ebb.sharding.backups;

import static dev.ebb.sharding.state.MovePhase.OWNED;
import static dev.ebb.sharding.state.MovePhase.READY;
import static dev.ebb.sharding.state.MovePhase.RELEASED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shard 0 is named a, and moves some slots to b. Shard c has none. */
class ReconciliationTest {
    private static final SlotSet MOVING = SlotSet.range(0, 99);

    private final ShardMap before =
            ShardMap.founded("cluster", "a", at("a")).adding("b", at("b")).adding("c", at("c"));
    private final Job job = new Job(4, List.of(new Job.Transfer(MOVING, "b")), "", Job.State.RUNNING, "");
    private final Move move = before.nextMoveOf(job).orElseThrow();
    private final ShardMap during = before.with(move, job);
    private final ShardMap after = during.completing(move, job);

    @ParameterizedTest
    @CsvSource({
        "PLANNED,   IMPORTING, ABORTED,  a",
        "PLANNED,   READY,     RELEASED, b",
        "PLANNED,   OWNED,     RELEASED, b",
        "EXPORTING, PLANNED,   ABORTED,  a",
        "EXPORTING, IMPORTING, ABORTED,  a",
        "EXPORTING, READY,     RELEASED, b",
        "EXPORTING, OWNED,     RELEASED, b",
        "ABORTED,   READY,     ABORTED,  a",
        "RELEASED,  READY,     RELEASED, b",
        "RELEASED,  OWNED,     RELEASED, b",
        "RELEASED,  IMPORTING, RELEASED, nobody",
        "RELEASED,  PLANNED,   RELEASED, nobody"
    })
    void filesOfOneMoveGiveItsSlotsToAShardThatHasAllTheirKeys(
            MovePhase ofSource, MovePhase ofTarget, MovePhase outcome, String owner) {
        ShardRecord source = record("a", ofSource);
        ShardRecord target = record("b", ofTarget);
        RecordReport bystander = restored(record("c", MovePhase.PLANNED));
        assertThat(new Reconciliation(target, Map.of("a", restored(source), "c", bystander)).obstacle(at("b")))
                .contains("the source of move 4 has yet to decide it");

        source = reconcile(source, Map.of("b", restored(target), "c", bystander));
        target = reconcile(target, Map.of("a", live(source)));

        assertThat(source.phaseIn(move)).isEqualTo(outcome);
        assertThat(target.phaseIn(move)).isEqualTo(outcome == RELEASED ? OWNED : outcome);
        assertThat(source.slots()).isEqualTo(owner.equals("a") ? SlotSet.ALL : SlotSet.ALL.without(MOVING));
        assertThat(target.slots()).isEqualTo(owner.equals("b") ? MOVING : SlotSet.NONE);
    }

    @Test
    void shardZeroTakesTheLatestMapOfAllAndGivesUpWhatHasMoved() {
        ShardRecord backup = record("a", MovePhase.PLANNED);
        RecordReport lagging = live(record("c", MovePhase.PLANNED));
        assertThat(new Reconciliation(backup, Map.of("c", lagging)).obstacle(at("a")))
                .contains("it has no answer from the shards [1]");

        ShardRecord next = reconcile(backup, Map.of("b", live(record("b", OWNED).withMap(after)), "c", lagging));

        assertThat(next.map()).isEqualTo(after);
        assertThat(next.slots()).isEqualTo(SlotSet.ALL.without(MOVING));
    }

    @Test
    void aTargetKeepsTheSlotsOfAFinishedMoveOnlyIfAllTheirKeysHadArrived() {
        Map<String, RecordReport> keeper =
                Map.of("a", live(record("a", RELEASED).withMap(after)));

        assertThat(reconcile(record("b", READY), keeper).slots()).isEqualTo(MOVING);
        assertThat(reconcile(record("b", MovePhase.IMPORTING), keeper)).satisfies(next -> {
            assertThat(next.slots()).isEqualTo(SlotSet.NONE);
            assertThat(next.incoming()).isEqualTo(SlotSet.NONE);
        });
    }

    @Test
    void aMoveThatNoMapHasKeepsTheShardDown() {
        ShardRecord target = ShardRecord.first(null, "b", before).entering(OWNED, move);
        Map<String, RecordReport> answers = Map.of("b", live(target), "c", live(record("c", MovePhase.PLANNED)));

        assertThat(new Reconciliation(record("a", MovePhase.PLANNED), answers).obstacle(at("a")))
                .contains("a shard has had a part in a move that no map has");
    }

    private ShardRecord record(String id, MovePhase phase) {
        ShardRecord first = ShardRecord.first(null, id, before);
        return phase == MovePhase.PLANNED ? first : first.withMap(during).entering(phase, move);
    }

    private static ShardRecord reconcile(ShardRecord backup, Map<String, RecordReport> answers) {
        Reconciliation round = new Reconciliation(backup, answers);
        assertThat(round.obstacle(at(backup.id()))).isEmpty();
        assertThat(round.record().revision()).isGreaterThan(backup.revision());
        return round.record();
    }

    private static RecordReport restored(ShardRecord record) {
        return new RecordReport(true, record);
    }

    private static RecordReport live(ShardRecord record) {
        return new RecordReport(false, record);
    }

    private static List<PeerAddress> at(String host) {
        return List.of(PeerAddress.parse(host + ":6379:7379"));
    }
}

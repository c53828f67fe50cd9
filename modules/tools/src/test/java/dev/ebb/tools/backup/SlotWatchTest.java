package dev.ebb.tools.backup;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlotWatchTest {
    private static final ShardMap MAP =
            ShardMap.founded("cluster", "a", List.of()).adding("b", List.of());
    private static final SlotSet MOVED = SlotSet.range(0, 99);

    private final ShardRecord source = ShardRecord.first(null, "a", MAP);
    private final ShardRecord target = ShardRecord.first(null, "b", MAP);

    @Test
    void theSnapshotsOfOneMapBelongTogether() {
        assertThatCode(() -> SlotWatch.requireOneEpoch(List.of(source, target))).doesNotThrowAnyException();
    }

    @Test
    void aMoveBetweenOrDuringTheSnapshotsIsNoticed() {
        ShardRecord exporting = source.entering(MovePhase.EXPORTING, new Move(MAP.epoch() + 1, "a", "b", MOVED));
        List<List<ShardRecord>> mismatches = List.of(
                List.of(exporting, target),
                List.of(source, target.withSlots(MOVED)),
                List.of(source.withSlots(SlotSet.ALL.without(MOVED)), target),
                List.of(source, target.withMap(MAP.adding("c", List.of()))));

        for (List<ShardRecord> records : mismatches) {
            assertThatThrownBy(() -> SlotWatch.requireOneEpoch(records)).hasMessageStartingWith("slots moved");
        }
    }
}

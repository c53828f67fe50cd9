package dev.ebb.keyspace.slots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.stats.Section;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.TestKeyspace;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HiddenKeysTest {
    private static final long NOW = TestKeyspace.START_MS;
    private static final SlotSet HIDDEN = SlotSet.parse(Integer.toString(HashSlots.of(Slice.of("{hidden}"))));

    private final TestKeyspace test = new TestKeyspace();
    private final Database database = test.keyspace.database(0);

    @BeforeEach
    void hideOneSlot() {
        test.keyspace.enableSlots();
        test.keyspace.slots().restrict(HIDDEN, HIDDEN, SlotSet.NONE);
    }

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void aScanAndARandomDrawFindTheFewKeysThatAreShown() {
        test.fill(0, "{hidden}", 5000, Database.NO_DEADLINE);
        assertThat(database.randomValue()).isNull();
        test.fill(0, "shown", 2, Database.NO_DEADLINE);

        List<String> scanned = new ArrayList<>();
        long cursor = 0;
        do {
            cursor = database.scan(cursor, 100, value -> scanned.add(value.key().toString()));
        } while (cursor != 0);
        Set<String> drawn = new HashSet<>();
        for (int i = 0; i < 100; i++) {
            drawn.add(database.randomValue().key().toString());
            test.endCommand();
        }

        assertThat(scanned).containsExactlyInAnyOrder("shown0", "shown1");
        assertThat(drawn).containsExactlyInAnyOrder("shown0", "shown1");
    }

    @Test
    void countsLeaveOutHiddenKeysAsTheirDeadlinesComeAndGo() {
        test.fill(0, "{hidden}", 10, NOW + 9000);
        assertThat(test.info(Section.KEYSPACE, "db0")).isNull();
        test.set(0, "shown", "v", NOW + 1000);
        test.set(0, "{hidden}0", "v", Database.NO_DEADLINE);
        test.set(0, "{hidden}1", "v", Database.NO_DEADLINE);
        test.set(0, "{hidden}1", "v", NOW + 9000);
        database.delete(Slice.of("{hidden}2"));
        test.endCommand();
        assertThat(test.info(Section.KEYSPACE, "db0")).isEqualTo("keys=1,expires=1,avg_ttl=1000,subexpiry=0");

        test.keyspace.slots().restrict(SlotSet.NONE, SlotSet.NONE, HIDDEN);
        assertThat(test.info(Section.KEYSPACE, "db0")).startsWith("keys=10,expires=9,");
    }

    @Test
    void sumsOverBlocksAgreeWithAddingUpEachSlot() {
        SplittableRandom random = new SplittableRandom(1);
        SlotCounts counts = new SlotCounts();
        for (int round = 0; round < 200; round++) {
            int first = random.nextInt(HashSlots.COUNT);
            SlotSet slots = SlotSet.range(first, random.nextInt(first, HashSlots.COUNT))
                    .with(SlotSet.range(0, random.nextInt(200)));
            counts.runningSum(slots);
            random.ints(100, 0, HashSlots.COUNT).forEach(slot -> counts.add(slot, random.nextInt(-1, 5)));

            long expected = slots.stream().mapToLong(counts::of).sum();
            assertThat(counts.sum(slots)).isEqualTo(expected);
            assertThat(counts.runningSum(slots)).isEqualTo(expected);
        }
    }
}

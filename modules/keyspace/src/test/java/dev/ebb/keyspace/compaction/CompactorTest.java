package dev.ebb.keyspace.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.Workload;
import dev.ebb.keyspace.memory.Memory;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CompactorTest {
    private final TestKeyspace test = new TestKeyspace();
    private final Memory memory = test.keyspace.memory();
    private final Compactor compactor = new Compactor(test.keyspace, test.directives, test.statistics);

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void itWinsBackWhatAShiftInSizesStrandedWhileWritesGoOn() {
        Workload workload = new Workload(test, 1, 300, true);
        String large = "x".repeat(3000);
        for (int i = 0; i < 20_000; i++) {
            test.set(5, "k" + i, large, Long.MAX_VALUE - i);
            workload.run(i % 20 == 0 ? 1 : 0);
        }
        Map<String, String> expected = new TreeMap<>();
        for (int i = 0; i < 20_000; i++) {
            String text = i % 10 == 0 ? large : "small";
            test.set(5, "k" + i, text, Long.MAX_VALUE - i);
            expected.put("5/k" + i, text + "@" + (Long.MAX_VALUE - i));
        }
        TestKeyspace.finish(test.keyspace.reclaiming());
        assertThat(memory.slackBytes()).isGreaterThan(45 << 20);

        test.chargePerClockReading(100_000);
        for (long waitNanos = compactor.run(); waitNanos != Chore.IDLE; waitNanos = compactor.run()) {
            assertThat(waitNanos).isPositive();
            workload.run(5);
            TestKeyspace.finish(test.keyspace.reclaiming());
            test.advanceNanos(waitNanos);
        }

        assertThat(memory.slackBytes()).isLessThan(16 << 20);
        expected.putAll(workload.expected());
        assertThat(test.strings()).isEqualTo(expected);
        test.keyspace.flushAll();
        TestKeyspace.finish(test.keyspace.reclaiming());
        assertThat(memory.doomedBytes()).isZero();
    }

    @Test
    void littleSlackStartsNoPass() {
        test.fill(0, "k", 1000, Database.NO_DEADLINE);
        assertThat(compactor.run()).isEqualTo(Chore.IDLE);
        assertThat(test.info(Section.STATS, "compaction_passes")).isEqualTo("0");
    }
}

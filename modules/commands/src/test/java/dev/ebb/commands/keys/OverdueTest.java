package dev.ebb.commands.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestNode;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OverdueTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void keysPastTheirDeadlineAreCountedButNotThoseThatWereRenewed() {
        node.call("SET first 1 PX 100");
        node.call("SET renewed 1 PX 50");
        node.call("PEXPIRE renewed 5000");
        node.call("SELECT 1");
        node.call("SET second 1 PX 700");
        node.advance(1000);

        assertThat(node.info(Section.STATS, "overdue_keys")).isEqualTo("2");
        assertThat(node.info(Section.STATS, "overdue_oldest_age_ms")).isEqualTo("900");
    }

    @Test
    void manyAreEstimated() {
        SplittableRandom random = Seeds.random();
        for (int i = 0; i < 30_000; i++) {
            node.call("SET k" + i + " 1 PX " + (i % 3 == 0 ? 1 + random.nextInt(900) : 2000 + random.nextInt(900)));
        }
        node.advance(1000);

        assertThat(Long.parseLong(node.info(Section.STATS, "overdue_keys"))).isBetween(9000L, 11_000L);
        assertThat(node.info(Section.STATS, "overdue_oldest_age_ms")).isEqualTo("999");
    }
}

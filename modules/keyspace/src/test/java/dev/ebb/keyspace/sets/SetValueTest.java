package dev.ebb.keyspace.sets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.TestKeyspace;
import java.util.HashSet;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SetValueTest {
    private static final Slice KEY = Slice.of("set");

    private final TestKeyspace test = new TestKeyspace();
    private final Database database = test.keyspace.database(0);

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void itAgreesWithAPlainSetInEveryFormAndGivesItsMemoryBack() {
        test.configure("set-max-intset-entries 20");
        test.configure("set-max-listpack-entries 30");
        long before = test.keyspace.memory().usedBytes();
        RandomGenerator random = Seeds.random();
        Set<String> encodings = new HashSet<>();
        for (int round = 0; round < 40; round++) {
            Set<Slice> model = new HashSet<>();
            for (int step = 0; step < 120; step++) {
                SetValue set = edit();
                Slice member = random.nextInt(30) == 0
                        ? Slice.of("0" + step % 3)
                        : Slice.of(random.nextLong(-9, 9) << (20 * random.nextInt(3)));
                assertThat(set.contains(member)).isEqualTo(model.contains(member));
                if (random.nextInt(3) == 0) {
                    assertThat(set.remove(member)).isEqualTo(model.remove(member));
                } else {
                    assertThat(set.add(member)).isEqualTo(model.add(member));
                    assertThat(model).contains(set.random());
                }
                assertThat(set.size()).isEqualTo(model.size());
                assertThat(set.members()).hasSameSizeAs(model).allMatch(model::contains);
                encodings.add(set.encoding());
                test.endCommand();
            }
            database.delete(KEY);
            test.endCommand();
            assertThat(test.keyspace.memory().usedBytes()).isEqualTo(before);
        }
        assertThat(encodings).containsExactlyInAnyOrder("intset", "listpack", "hashtable");
    }

    @Test
    void integersStayInOrderAsTheyWiden() {
        SetValue set = edit();
        LongStream.of(5, -1, 70_000, Long.MIN_VALUE, 6, Long.MAX_VALUE).forEach(number -> set.add(Slice.of(number)));
        assertThat(set.members())
                .map(Numbers::parseOrMin)
                .containsExactly(Long.MIN_VALUE, -1L, 5L, 6L, 70_000L, Long.MAX_VALUE);
        assertThat(set.contains(Slice.of("text"))).isFalse();
    }

    @Test
    void aStringWhoseLengthStartsLikeTheMarkOfIntegersIsStillAString() {
        test.configure("set-max-listpack-value 200");
        SetValue set = edit();
        set.add(Slice.of(new byte[128]));
        assertThat(set.encoding()).isEqualTo("listpack");
        assertThat(set.members()).containsExactly(Slice.of(new byte[128]));
    }

    private SetValue edit() {
        return database.edit(KEY, KeyEvent.QUIET) instanceof SetValue set
                ? set
                : database.create(KEY, SetValue.TYPE, KeyEvent.QUIET);
    }
}

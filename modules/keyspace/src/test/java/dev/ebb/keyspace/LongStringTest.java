package dev.ebb.keyspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.keyspace.types.StringValue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LongStringTest {
    private static final KeyEvent EVENT = KeyEvent.generic("event");
    private static final Slice KEY = Slice.of("key");
    private static final String MEGABYTE = "m".repeat(1 << 20);

    private final TestKeyspace test = new TestKeyspace();
    private final Keyspace keyspace = test.keyspace;
    private final Database database = keyspace.database(0);
    private final long emptyBytes = keyspace.memory().usedBytes();

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void itsBytesStayWhereTheyAreWhileItsNameDatabaseDeadlineAndLengthChange() {
        test.set("key", MEGABYTE);
        Database other = keyspace.database(1);
        Slice longName = Slice.of("name".repeat(100));
        long address = edit().bytes().address();

        database.move(edit(), EVENT, other, longName, EVENT);
        other.setDeadline(other.edit(longName, EVENT), TestKeyspace.START_MS + 1, EVENT);
        other.setDeadline(other.edit(longName, EVENT), Database.NO_DEADLINE, EVENT);
        other.move(other.edit(longName, EVENT), EVENT, database, KEY, EVENT);
        edit().write(MEGABYTE.length(), Slice.of("tail"));
        test.endCommand();
        assertThat(test.get("key")).isEqualTo(MEGABYTE + "tail");
        test.set("key", MEGABYTE);

        assertThat(edit().bytes().address()).isEqualTo(address);
        assertThat(test.get("key")).isEqualTo(MEGABYTE);
    }

    @Test
    void itIsLinkedAndPackedAgainAsItGrowsAndShrinksAndLeaksNothing() {
        SplittableRandom random = Seeds.random();
        StringBuilder model = new StringBuilder();
        test.set("key", "");
        for (int round = 0; round < 400; round++) {
            String text = Character.toString('a' + round % 26).repeat(random.nextInt(1 << random.nextInt(16)));
            int offset = random.nextInt(model.length() + 100);
            switch (random.nextInt(3)) {
                case 0 -> {
                    test.set("key", text);
                    model.replace(0, model.length(), text);
                }
                case 1 -> {
                    edit().set(Slice.of(text));
                    model.replace(0, model.length(), text);
                }
                default -> {
                    edit().write(offset, Slice.of(text));
                    model.setLength(Math.max(model.length(), offset));
                    model.replace(offset, offset + text.length(), text);
                }
            }
            test.endCommand();
            assertThat(test.get("key")).isEqualTo(model.toString());
        }
        database.delete(KEY);
        assertThat(keyspace.memory().allocatedBytes()).isEqualTo(emptyBytes);
    }

    @Test
    void aFailedAllocationLeavesItAsItWas() {
        test.set("key", MEGABYTE);
        long usedBytes = keyspace.memory().usedBytes();
        test.failAllocations(true);

        assertThatThrownBy(() -> test.set("key", MEGABYTE + MEGABYTE)).isInstanceOf(MemoryExhaustedException.class);
        assertThatThrownBy(() -> edit().padTo(2 << 20)).isInstanceOf(MemoryExhaustedException.class);

        assertThat(test.get("key")).isEqualTo(MEGABYTE);
        assertThat(keyspace.memory().usedBytes()).isEqualTo(usedBytes);
    }

    private StringValue edit() {
        return (StringValue) database.edit(KEY, EVENT);
    }
}

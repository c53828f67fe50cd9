package dev.ebb.keyspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScopeTest {
    private static final KeyEvent PUSH = KeyEvent.generic("push");
    private static final Slice OUTER = Slice.of("outer");
    private static final Slice INNER = Slice.of("inner");

    private final TestKeyspace test = new TestKeyspace();
    private final Keyspace keyspace = test.keyspace;
    private final Database database = keyspace.database(0);
    private final List<String> events = test.recordEvents();

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void anInnerScopeFinishesOnlyItsOwnKeys() {
        Chain outer = database.create(OUTER, Chain.TYPE, PUSH);
        try (Scope scope = keyspace.openScope()) {
            database.create(INNER, Chain.TYPE, PUSH).push("i");
            assertThat(database.edit(OUTER, PUSH)).isSameAs(outer);
            outer.push("a");
        }
        assertThat(events).endsWith("new 0/inner", "push 0/inner");

        outer.push("b");
        test.endCommand();

        assertThat(events).endsWith("push 0/inner", "push 0/outer");
        assertThat(test.strings()).containsEntry("0/outer", "ba@-1");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 8, 9, 30})
    void valuesOutliveTheScopesInsideTheirs(int openKeys) {
        test.fill(0, "k", 60, Database.NO_DEADLINE);
        List<Value> held = IntStream.range(0, openKeys).mapToObj(this::find).toList();

        for (int i = 0; i < 59; i++) {
            try (Scope scope = keyspace.openScope()) {
                assertThat(find(i).key()).hasToString("k" + i);
                assertThat(find(i + 1).key()).hasToString("k" + (i + 1));
            }
        }

        for (int i = 0; i < openKeys; i++) {
            assertThat(find(i)).isSameAs(held.get(i));
            assertThat(held.get(i).key()).hasToString("k" + i);
        }
    }

    @Test
    void aScopeInsideAWriteIsPartOfTheWrite() {
        try (Scope write = keyspace.openScope(true)) {
            try (Scope scope = keyspace.openScope()) {
                assertThat(keyspace.rules().mustDeleteHidden()).isTrue();
            }
            assertThat(keyspace.rules().mustDeleteHidden()).isTrue();
        }
        assertThat(keyspace.rules().mustDeleteHidden()).isFalse();
    }

    @Test
    void aTableCannotBeReplacedUnderAnOpenKey() {
        database.create(OUTER, Chain.TYPE, PUSH);

        assertThatThrownBy(keyspace::flushAll).isInstanceOf(IllegalStateException.class);
    }

    private Value find(int number) {
        return database.find(Slice.of("k" + number));
    }
}

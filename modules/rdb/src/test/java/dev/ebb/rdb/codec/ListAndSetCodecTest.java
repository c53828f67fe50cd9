package dev.ebb.rdb.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.lists.ListValue;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.rdb.format.Listpack;
import dev.ebb.rdb.format.RdbFormatException;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ListAndSetCodecTest {
    private final TestKeyspace test = new TestKeyspace();
    private final RdbOutput bytes = new RdbOutput();

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void aQuicklistMayMixListpacksAndSingleElements() throws IOException {
        bytes.length(2);
        bytes.length(2);
        bytes.string(new Listpack().add(7).add(Slice.of("a")).encode());
        bytes.length(1);
        bytes.string("alone");
        List<String> elements = new ArrayList<>();
        ((ListValue) read(18)).forEach(element -> elements.add(element.toString()));
        assertThat(elements).containsExactly("7", "a", "alone");
    }

    @Test
    void aQuicklistNodeOfAnUnknownKindIsRefused() {
        bytes.length(1);
        bytes.length(3);
        assertThatThrownBy(() -> read(18))
                .isInstanceOf(RdbFormatException.class)
                .hasMessageContaining("unknown kind 3");
    }

    @Test
    void anIntsetHoldsSignedNumbers() throws IOException {
        bytes.string(Slice.of(new byte[] {2, 0, 0, 0, 2, 0, 0, 0, -2, -1, 0, 1}));
        assertThat(((SetValue) read(11)).members()).containsExactly(Slice.of(-2), Slice.of(256));
    }

    @Test
    void anIntsetWithTheWrongCountIsRefused() {
        bytes.string(Slice.of(new byte[] {2, 0, 0, 0, 3, 0, 0, 0, 1, 0}));
        assertThatThrownBy(() -> read(11))
                .isInstanceOf(RdbFormatException.class)
                .hasMessageContaining("header");
    }

    @Test
    void aSetThatRepeatsAMemberIsRefused() {
        bytes.string(new Listpack().add(1).add(1).encode());
        assertThatThrownBy(() -> read(20))
                .isInstanceOf(RdbFormatException.class)
                .hasMessageContaining("twice");
    }

    private Value read(int form) throws IOException {
        Destination destination =
                new Destination(test.keyspace.database(0), Slice.of("k"), Database.NO_DEADLINE, KeyEvent.QUIET);
        return new ValueCodecs(Dialect.COMMON).read(form, new RdbInput(bytes.view()), destination);
    }
}

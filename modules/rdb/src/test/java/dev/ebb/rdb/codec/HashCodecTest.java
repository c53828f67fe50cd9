package dev.ebb.rdb.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.rdb.format.Listpack;
import dev.ebb.rdb.format.RdbFormatException;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashCodecTest {
    private static final int PLAIN = 4;
    private static final int LISTPACK = 16;

    private final TestKeyspace test = new TestKeyspace();

    @AfterEach
    void close() {
        test.close();
    }

    /** The sizes lie on both sides of the limits on a packed hash, and of what is gathered before it is stored. */
    @Test
    void aLoadedHashIsLikeOneThatWasBuiltFieldByField() throws IOException {
        SplittableRandom random = Seeds.random();
        for (int round = 0; round < 200; round++) {
            test.configure("hash-max-listpack-entries " + random.nextInt(40));
            test.configure("hash-max-listpack-value " + (random.nextBoolean() ? 290 : 100_000));
            HashValue built = destination("built" + round).create(HashValue.TYPE);
            List<Slice> elements = new ArrayList<>();
            for (int left = random.nextInt(1, 30); left > 0; left--) {
                Slice name = Slice.of("name" + left);
                Slice value = Slice.of("v".repeat(random.nextInt(random.nextInt(40) == 0 ? 90_000 : 300)));
                built.put(name, value, Database.NO_DEADLINE);
                elements.addAll(List.of(name, value));
            }

            HashValue loaded = read("loaded" + round, random.nextBoolean() ? PLAIN : LISTPACK, elements);

            assertThat(loaded.encoding()).isEqualTo(built.encoding());
            assertThat(loaded.size()).isEqualTo(built.size());
            built.forEach(
                    (name, value, deadlineMs) -> assertThat(loaded.get(name)).isEqualTo(value));
            if (built.isPacked()) {
                assertThat(elementsOf(loaded)).isEqualTo(elements);
            }
            test.endCommand();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {PLAIN, LISTPACK})
    void aRepeatedFieldIsRefusedByNameAndLeavesASoundHash(int form) {
        List<Slice> elements =
                Stream.of("a", "1", "b", "2", "a", "3", "c", "4").map(Slice::of).toList();

        assertThatThrownBy(() -> read("hash", form, elements))
                .isInstanceOf(RdbFormatException.class)
                .hasMessage("a hash has the field " + Words.quote(Slice.of("a")) + " twice");

        HashValue hash = (HashValue) test.keyspace.database(0).edit(Slice.of("hash"), KeyEvent.QUIET);
        hash.put(Slice.of("d"), Slice.of("5"), Database.NO_DEADLINE);
        assertThat(elementsOf(hash)).map(Slice::toString).containsExactly("a", "1", "b", "2", "d", "5");
    }

    private HashValue read(String key, int form, List<Slice> elements) throws IOException {
        RdbOutput output = new RdbOutput();
        if (form == PLAIN) {
            output.length(elements.size() / 2);
            elements.forEach(output::string);
        } else {
            Listpack listpack = new Listpack();
            elements.forEach(listpack::add);
            output.string(listpack.encode());
        }
        return new HashCodec(Dialect.REDIS).read(form, new RdbInput(output.view()), destination(key));
    }

    private Destination destination(String key) {
        return new Destination(test.keyspace.database(0), Slice.of(key), Database.NO_DEADLINE, KeyEvent.QUIET);
    }

    private static List<Slice> elementsOf(HashValue hash) {
        List<Slice> elements = new ArrayList<>();
        hash.forEach((name, value, deadlineMs) -> elements.addAll(List.of(name.copy(), value.copy())));
        return elements;
    }
}

package dev.ebb.rdb.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.seeds.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class KeyScoutTest {
    private final List<String> keys = new ArrayList<>();

    @Test
    void itPassesDeadlinesAndEachPlainFormOfValueAndStopsAtAnotherType() {
        RdbOutput file = new RdbOutput();
        for (String value : List.of("7", "70000", "short", "x".repeat(300))) {
            file.append(0xfc);
            file.appendLittleEndian(1, Long.BYTES);
            file.append(0);
            file.string("k" + value.length());
            file.string(value);
        }
        file.append(4);
        file.string("a hash, whose name is long enough");

        assertThat(find(file.toBytes())).isEqualTo(4);
        assertThat(keys).containsExactly("k1", "k5", "k5", "k300");
    }

    @Test
    void noBytesMakeItReadPastTheEnd() {
        SplittableRandom random = Seeds.random();
        int[] telling = {0, 0, 0, 1, 9, 0x3f, 0x40, 0x7f, 0x80, 0xc0, 0xc2, 0xc3, 0xfc};
        for (int i = 0; i < 20_000; i++) {
            ByteSink bytes = new ByteSink();
            random.ints(random.nextInt(100), 0, telling.length).forEach(index -> bytes.append(telling[index]));
            find(bytes.toBytes());
        }

        assertThat(keys).hasSizeGreaterThan(1000);
    }

    private int find(byte[] bytes) {
        return new KeyScout().find(bytes, 0, bytes.length, 64, key -> keys.add(key.toString()));
    }
}

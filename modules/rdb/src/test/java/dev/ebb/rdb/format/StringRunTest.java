package dev.ebb.rdb.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.seeds.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StringRunTest {
    private final List<String> keys = new ArrayList<>();

    @Test
    void itDecodesDeadlinesAndEachPlainFormOfStringAndStopsAtAnotherType() {
        RdbOutput file = new RdbOutput();
        List<String> strings = List.of("-7", "-300", "70000", "", "short", "x".repeat(300));
        for (String string : strings) {
            file.append(0xfc);
            file.appendLittleEndian(5, Long.BYTES);
            file.append(0);
            file.string(string);
            file.string("9");
            file.append(0);
            file.string("1");
            file.string(string);
        }
        int end = file.size();
        file.append(4);
        file.string("a hash, whose name is long enough");

        assertThat(decode(file.toBytes())).isEqualTo(end);
        assertThat(keys)
                .isEqualTo(strings.stream()
                        .flatMap(string -> Stream.of(string + "=9@5", "1=" + string + "@-1"))
                        .toList());
    }

    @Test
    void noBytesMakeItReadPastTheEnd() {
        SplittableRandom random = Seeds.random();
        int[] telling = {0, 0, 0, 1, 9, 0x3f, 0x40, 0x7f, 0x80, 0xc0, 0xc2, 0xc3, 0xfc};
        for (int i = 0; i < 20_000; i++) {
            ByteSink bytes = new ByteSink();
            random.ints(random.nextInt(100), 0, telling.length).forEach(index -> bytes.append(telling[index]));
            assertThat(decode(bytes.toBytes())).isLessThanOrEqualTo(bytes.size());
        }

        assertThat(keys).hasSizeGreaterThan(1000);
    }

    private int decode(byte[] bytes) {
        StringRun run = new StringRun();
        int end = run.decode(bytes, 0, bytes.length);
        for (int i = 0; i < run.size(); i++) {
            keys.add(run.key(i) + "=" + run.value(i) + "@" + run.deadlineMs(i));
        }
        return end;
    }
}

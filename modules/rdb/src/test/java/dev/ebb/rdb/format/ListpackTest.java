package dev.ebb.rdb.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ListpackTest {
    @Test
    void everyKindOfElementComesBack() throws IOException {
        List<Slice> elements = new ArrayList<>();
        for (int bits = 0; bits < Long.SIZE; bits++) {
            LongStream.of(1L << bits, (1L << bits) - 1, -(1L << bits), ~(1L << bits))
                    .mapToObj(Slice::of)
                    .forEach(elements::add);
        }
        IntStream.of(0, 63, 64, 125, 126, 4095, 4096, 16_377, 16_378, 16_379)
                .forEach(length -> elements.add(Slice.of("x".repeat(length))));
        Listpack listpack = new Listpack();
        elements.forEach(listpack::add);

        assertThat(Listpack.decode(listpack.encode())).isEqualTo(elements);
    }

    @Test
    void aListpackCutAnywhereIsRefused() {
        Slice whole = new Listpack().add(300).add(Slice.of("ebb")).encode();

        assertThat(HexFormat.of().formatHex(whole.toBytes())).isEqualTo("0f0000000200c12c028365626204ff");
        IntStream.range(0, whole.length())
                .forEach(length -> assertThatThrownBy(() -> Listpack.decode(whole.part(0, length)))
                        .isInstanceOf(RdbFormatException.class));
    }
}

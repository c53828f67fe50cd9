package dev.ebb.base.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumbersTest {
    @Test
    void numbersOfEveryWidthAreWrittenAndReadBack() {
        List<Long> numbers = new ArrayList<>(List.of(Long.MIN_VALUE, Long.MAX_VALUE));
        for (long power = 1; power > 0; power *= 10) {
            numbers.addAll(List.of(power, power - 1, -power, 1 - power));
        }
        for (long number : numbers) {
            ByteSink text = new ByteSink();
            text.appendDecimal(number);
            assertThat(text.view()).hasToString(Long.toString(number));
            assertThat(Numbers.isLong(text.view())).isTrue();
            assertThat(Numbers.parseOrMin(text.view())).isEqualTo(number);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-",
                "-0",
                "+1",
                "01",
                " 1",
                "1 ",
                "1.0",
                "9223372036854775808",
                "-9223372036854775809",
                "18446744073709551617"
            })
    void anyOtherSpellingIsNoNumber(String text) {
        assertThat(Numbers.isLong(Slice.of(text))).isFalse();
    }
}

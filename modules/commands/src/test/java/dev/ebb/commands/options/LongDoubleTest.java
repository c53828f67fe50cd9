package dev.ebb.commands.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongDoubleTest {
    private static final BigDecimal TWO = BigDecimal.valueOf(2);

    private final SplittableRandom random = Seeds.random();

    @Test
    void sumsEqualThoseOfExactDecimalsRoundedToSixtyFourBits() {
        for (int round = 0; round < 2000; round++) {
            String one = number();
            String other = number();
            BigDecimal sum = round(round(new BigDecimal(one)).add(round(new BigDecimal(other))));
            assertThat(parse(one).plus(parse(other)))
                    .as(one + " plus " + other)
                    .hasToString(sum.setScale(17, RoundingMode.HALF_EVEN)
                            .stripTrailingZeros()
                            .toPlainString());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", ".", "-", "1e", "e1", "1e+", "1.2.3", "1 ", " 1", "1e5x", "--1", "nan", "1e4933", "1e-9999"})
    void otherTextIsRefused(String text) {
        assertThatThrownBy(() -> parse(text)).hasMessage("ERR no number");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.8e-4951", "-1e-4952", "1.18973149535723176506e4932", "1e4294967297", "1e-4294967297"})
    void aNumberThatRoundsToZeroOrToInfinityIsRefused(String text) {
        assertThatThrownBy(() -> parse(text)).hasMessage("ERR no number");
    }

    @Test
    void theEndsOfTheRangeAndLongExponentsAreExact() {
        assertThat(parse("1.9e-4951").plus(parse("0e99999999999"))).hasToString("0");
        assertThat(parse("1.18973149535723176502e4932").plus(parse("-1.18973149535723176502e4932")))
                .hasToString("0");
        assertThat(parse("0.1e0000000000").plus(parse("2e-00000000001"))).hasToString("0.3");
    }

    private String number() {
        return (random.nextBoolean() ? "-" : "")
                + digits()
                + (random.nextBoolean() ? "." + digits() : "")
                + (random.nextInt(4) == 0 ? "e" + random.nextInt(-30, 30) : "");
    }

    private String digits() {
        StringBuilder digits = new StringBuilder();
        random.ints(random.nextInt(1, 2 << random.nextInt(5)), 0, 10).forEach(digits::append);
        return digits.toString();
    }

    private static LongDouble parse(String text) {
        return LongDouble.parse(Slice.of(text), "no number");
    }

    private static BigDecimal round(BigDecimal number) {
        BigDecimal lifted = number.multiply(TWO.pow(500));
        BigDecimal unit = TWO.pow(Math.max(0, lifted.toBigInteger().abs().bitLength() - 64));
        return lifted.divide(unit, 0, RoundingMode.HALF_EVEN).multiply(unit).divide(TWO.pow(500));
    }
}

package dev.ebb.base.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import java.math.BigDecimal;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DoublesTest {
    /** The right-hand sides are what Redis 8.8 gives as a score. */
    @ParameterizedTest
    @CsvSource({
        "+1,1",
        "1.,1",
        ".5,0.5",
        "007,7",
        "0x10,16",
        "0x1p3,8",
        "+INF,inf",
        "-Infinity,-inf",
        "1e18,1000000000000000000",
        "1e19,1e+19",
        "9223372036854775807,9223372036854776000",
        "123456789012345678901234,123456789012345690000000",
        "0.000001,0.000001",
        "1e-7,1e-7",
        "0.0001234,1.234e-4",
        "0.001234567,0.001234567",
        "1234.5678901,1234.5678901",
        "12345.6789012,1.23456789012e+4",
        "2e-3,0.002",
        "1e23,99999999999999990000000",
        "0.2957023285764456,0.29570232857644563",
        "4.9e-324,5e-324",
        "1.7976931348623157e308,1.7976931348623157e+308"
    })
    void aNumberIsReadAndPrintedAsRedisDoes(String given, String printed) {
        assertThat(Doubles.format(Doubles.parse(Slice.of(given)))).isEqualTo(printed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", " 1", "1 ", ".", "1e", "1d", "1f", "0x", "nan", "infinit", "1e400", "1e-400", "0xap-9999"})
    void otherTextIsNoNumber(String text) {
        assertThat(Doubles.parse(Slice.of(text))).isNaN();
    }

    @ParameterizedTest
    @CsvSource({
        "'',0",
        "' 1.5',1.5",
        "1e400,Infinity",
        "1e-400,0",
        "'1 ',NaN",
        "' ',NaN",
        "nan,NaN",
        "-.,NaN",
        "1.2.3,NaN"
    })
    void theEndOfARangeIsReadLeniently(String given, Double number) {
        assertThat((Double) Doubles.parseLeniently(Slice.of(given))).isEqualTo(number);
    }

    @ParameterizedTest
    @CsvSource({"0.1,0.10000000000000001", "1e-7,9.9999999999999995e-08", "1e17,1e+17", "-2.5,-2.5", "100,100"})
    void inFullANumberHasSeventeenDigits(double number, String printed) {
        assertThat(Doubles.formatInFull(number)).isEqualTo(printed);
    }

    @Test
    void shortFractionsAreRoundedCorrectly() {
        SplittableRandom random = Seeds.random();
        for (int i = 0; i < 3000; i++) {
            String text = BigDecimal.valueOf(random.nextLong() >> random.nextInt(8, 60), random.nextInt(1, 16))
                    .toPlainString();
            assertThat(Doubles.parse(Slice.of(text))).as(text).isEqualTo(Double.parseDouble(text));
        }
    }

    @Test
    void anyDoubleReadsBackFromItsText() {
        Seeds.random()
                .longs(3000)
                .mapToDouble(Double::longBitsToDouble)
                .boxed()
                .forEach(value -> assertThat(Double.valueOf(Doubles.parse(Slice.of(Doubles.format(value)))))
                        .isEqualTo(value));
    }
}

package dev.ebb.scripting.vm;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NumberTextTest {
    @Test
    void numbersAreRoundedFromTheirExactValuesAlsoBesideHalvesAndPowersOfTen() {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            double near = (i % 3 == 0 ? 1 : random.nextInt(100_000) + 0.5) * Math.pow(10, random.nextInt(24) - 12);
            double number = near + (random.nextInt(5) - 2) * Math.ulp(near);
            BigDecimal exact = new BigDecimal(number);
            int precision = 1 + random.nextInt(17);
            assertThat(NumberText.format(number, 'f', precision, false))
                    .isEqualTo(exact.setScale(precision, RoundingMode.HALF_EVEN).toPlainString());
            assertThat(new BigDecimal(NumberText.format(number, 'g', precision, false)))
                    .isEqualByComparingTo(exact.round(new MathContext(precision, RoundingMode.HALF_EVEN)));
        }
    }
}

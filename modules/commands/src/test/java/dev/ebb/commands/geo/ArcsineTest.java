package dev.ebb.commands.geo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ArcsineTest {
    @Test
    void itAgreesWithTheLibraryToTheLastPlace() {
        DoubleStream.concat(
                        DoubleStream.of(0, 1e-12, Arcsine.SERIES_LIMIT, 1),
                        Seeds.random().doubles(10_000, 0, 2 * Arcsine.SERIES_LIMIT))
                .forEach(ArcsineTest::assertWithinOneUlp);
    }

    /** AssertJ's isCloseTo subtracts the numbers' decimal forms, which can be further apart than the numbers are. */
    private static void assertWithinOneUlp(double sine) {
        double exact = StrictMath.asin(sine);
        assertThat(Arcsine.of(sine)).isBetween(Math.nextDown(exact), Math.nextUp(exact));
    }
}

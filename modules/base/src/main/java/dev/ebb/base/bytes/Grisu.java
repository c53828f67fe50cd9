package dev.ebb.base.bytes;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The digits of a double by Grisu2 (Loitsch, "Printing floating-point numbers quickly and accurately with integers",
 * 2010). They always read back as the same double. Now and then they are not the fewest or the nearest
 * that would, and are still the ones that Redis prints.
 *
 * <p>The double and the two ends of its rounding interval are scaled by a power of ten into 64-bit fixed point. Digits
 * of the upper end are then taken until what is left of it is within the interval. All longs here are unsigned.
 */
final class Grisu {
    private static final int FRACTION_BITS = 52;
    private static final long HIDDEN_BIT = 1L << FRACTION_BITS;
    private static final int FIRST_POWER = -348;
    private static final int POWER_STEP = 8;
    private static final int POWER_COUNT = 87;
    private static final double DIGITS_PER_BIT = Math.log10(2);

    /** Within these, the whole part fits 32 bits and the fraction can be multiplied by ten. */
    private static final int MIN_POINT = 32;

    private static final int MAX_POINT = 60;
    private static final List<Power> POWERS = IntStream.range(0, POWER_COUNT)
            .mapToObj(i -> Power.ofTen(FIRST_POWER + i * POWER_STEP))
            .toList();

    /** The digits, divided by ten to the {@code scale}. */
    record Decimal(long digits, int scale) {}

    /** Ten to the {@code decimal}, as {@code significand} times two to the {@code binary}. */
    private record Power(int decimal, long significand, int binary) {
        static Power ofTen(int decimal) {
            int guardBits = 2048;
            BigInteger magnitude = BigInteger.TEN.pow(Math.abs(decimal));
            BigInteger scaled = decimal < 0
                    ? BigInteger.ONE.shiftLeft(guardBits).divide(magnitude)
                    : magnitude.shiftLeft(guardBits);
            int dropped = scaled.bitLength() - Long.SIZE;
            return new Power(
                    decimal,
                    scaled.shiftRight(dropped).longValue() + (scaled.testBit(dropped - 1) ? 1 : 0),
                    dropped - guardBits);
        }

        /** The product's upper 64 bits, rounded. */
        long times(long factor) {
            long high = Math.multiplyHigh(significand, factor) + factor + (factor < 0 ? significand : 0);
            return high + ((significand * factor) >>> (Long.SIZE - 1));
        }

        /** How many bits of a product are its fraction. */
        int pointFor(int exponent) {
            return -(exponent + binary + Long.SIZE);
        }
    }

    private Grisu() {}

    /** The value is finite and above zero. */
    static Decimal digitsOf(double value) {
        int exponent = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - FRACTION_BITS;
        long significand =
                (Double.doubleToRawLongBits(value) & (HIDDEN_BIT - 1)) | (value < Double.MIN_NORMAL ? 0 : HIDDEN_BIT);
        int shift = Long.numberOfLeadingZeros(significand);
        long exact = significand << shift;
        long halfGap = 1L << (shift - 1);
        Power power = powerFor(exponent - shift);
        long upper = power.times(exact + halfGap) - 1;
        long lower = power.times(exact - (significand == HIDDEN_BIT ? halfGap >>> 1 : halfGap)) + 1;
        Decimal scaled = generate(upper, upper - lower, upper - power.times(exact), power.pointFor(exponent - shift));
        return new Decimal(scaled.digits, scaled.scale + power.decimal);
    }

    /** Where two powers would do, the first guess decides which, and so sometimes the last digit. */
    private static Power powerFor(int exponent) {
        int index = ((int) (-(exponent + POWER_COUNT) * DIGITS_PER_BIT) - FIRST_POWER) / POWER_STEP;
        while (POWERS.get(index).pointFor(exponent) > MAX_POINT) {
            index++;
        }
        while (POWERS.get(index).pointFor(exponent) < MIN_POINT) {
            index--;
        }
        return POWERS.get(index);
    }

    /** @param distance how far the double is below the upper end */
    private static Decimal generate(long upper, long interval, long distance, int point) {
        long one = 1L << point;
        long whole = upper >>> point;
        long fraction = upper & (one - 1);
        if (!isBelow(interval, fraction)) {
            return dropDigits(whole, fraction, interval, distance, point);
        }
        int scale = 1;
        long digits = whole;
        for (long magnified = 10; ; magnified *= 10, scale++) {
            digits = digits * 10 + ((fraction * 10) >>> point);
            fraction = (fraction * 10) & (one - 1);
            if (isBelow(fraction, interval * magnified)) {
                return new Decimal(nearest(digits, fraction, one, interval * magnified, distance * magnified), scale);
            }
        }
    }

    /** For a fraction that is within the interval already: leaves off as many of the whole part's last digits as are too. */
    private static Decimal dropDigits(long whole, long fraction, long interval, long distance, int point) {
        long digits = whole;
        long rest = fraction;
        long unit = 1L << point;
        int scale = 0;
        for (; digits >= 10 && !isBelow(interval, rest + digits % 10 * unit); scale--) {
            rest += digits % 10 * unit;
            digits /= 10;
            unit *= 10;
        }
        return new Decimal(nearest(digits, rest, unit, interval, distance), scale);
    }

    /** Lowers the last digit while that stays within the interval and comes closer to the double. */
    private static long nearest(long digits, long rest, long unit, long interval, long distance) {
        long lowered = digits;
        for (long below = rest;
                isBelow(below, distance)
                        && !isBelow(interval - below, unit)
                        && (isBelow(below + unit, distance) || isBelow(below + unit - distance, distance - below));
                below += unit) {
            lowered--;
        }
        return lowered;
    }

    private static boolean isBelow(long one, long other) {
        return Long.compareUnsigned(one, other) < 0;
    }
}

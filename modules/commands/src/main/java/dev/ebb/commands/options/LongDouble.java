package dev.ebb.commands.options;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Errors;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The sums of INCRBYFLOAT. Redis makes them in x86's 80-bit floating point and prints 17 decimals, which is why 0.1
 * plus 0.2 is 0.3 there. Each number is held exactly here, and rounded to 64 significant bits where that would be.
 */
public final class LongDouble {
    private static final int MAX_TEXT_BYTES = 5119;
    private static final int SIGNIFICANT_BITS = 64;
    private static final int MAX_EXPONENT = 16_384;
    private static final int MAX_DECIMAL_EXPONENT = 4951;
    private static final int PRINTED_DECIMALS = 17;
    private static final BigDecimal TWO = BigDecimal.valueOf(2);
    private static final Pattern DECIMAL = Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d{1,9}+)?+");

    /** Null for an infinity. */
    private final @Nullable BigDecimal exact;

    private LongDouble(@Nullable BigDecimal exact) {
        this.exact = exact;
    }

    public static LongDouble zero() {
        return new LongDouble(BigDecimal.ZERO);
    }

    public static LongDouble parse(Slice text, String error) {
        if (text.length() > MAX_TEXT_BYTES) {
            throw Errors.of(error);
        }
        if (!DECIMAL.matcher(text.toString()).matches()) {
            // What remains is infinite or hexadecimal, and a double's precision will do for those.
            double number = Doubles.parse(text);
            if (Double.isNaN(number)) {
                throw Errors.of(error);
            }
            return new LongDouble(Double.isInfinite(number) ? null : new BigDecimal(number));
        }
        BigDecimal given = new BigDecimal(text.toString());
        if (given.signum() == 0) {
            return zero();
        }
        BigDecimal rounded = Math.abs(given.precision() - given.scale()) > MAX_DECIMAL_EXPONENT ? null : round(given);
        if (rounded == null) {
            throw Errors.of(error);
        }
        return new LongDouble(rounded);
    }

    public boolean isInfinite() {
        return exact == null;
    }

    /** The sum, as it is stored and replied. */
    public Slice plus(LongDouble other) {
        BigDecimal sum = exact == null || other.exact == null ? null : round(exact.add(other.exact));
        if (sum == null) {
            throw Errors.of("increment would produce NaN or Infinity");
        }
        return Slice.of(sum.setScale(PRINTED_DECIMALS, RoundingMode.HALF_EVEN)
                .stripTrailingZeros()
                .toPlainString());
    }

    /** Null on overflow. */
    private static @Nullable BigDecimal round(BigDecimal number) {
        if (number.signum() == 0) {
            return number;
        }
        // Scaled up until its whole part has more bits than are kept, the number shows its binary exponent.
        int lift = Math.max(0, 4 * (number.scale() - number.precision() + 1)) + SIGNIFICANT_BITS;
        int exponent = shift(number.abs(), lift).toBigInteger().bitLength() - lift;
        if (exponent > MAX_EXPONENT) {
            return null;
        }
        BigDecimal significand = shift(number, SIGNIFICANT_BITS - exponent).setScale(0, RoundingMode.HALF_EVEN);
        return shift(significand, exponent - SIGNIFICANT_BITS);
    }

    private static BigDecimal shift(BigDecimal number, int bits) {
        return number.multiply(bits >= 0 ? TWO.pow(bits) : new BigDecimal("0.5").pow(-bits));
    }
}

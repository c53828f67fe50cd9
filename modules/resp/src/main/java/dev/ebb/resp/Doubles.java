package dev.ebb.resp;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Floating-point numbers as Redis reads and prints them. */
public final class Doubles {
    private static final Pattern DECIMAL = Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d++)?+");
    private static final Pattern HEX = Pattern.compile(
            "[+-]?+0x(\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)(p[+-]?+\\d++)?+", Pattern.CASE_INSENSITIVE);
    private static final Pattern INFINITY = Pattern.compile("[+-]?inf(inity)?", Pattern.CASE_INSENSITIVE);
    private static final double LARGEST_PLAIN_INTEGER = 0x1p62;

    /** Any decimal of this many digits survives a trip through a double, so it cannot be shortened. */
    private static final int EXACT_DIGITS = 15;

    private Doubles() {}

    /** The number, or NaN for text that is none or that a double cannot hold. */
    public static double parse(Slice text) {
        long whole = Numbers.parseOrMin(text);
        if (whole != Long.MIN_VALUE) {
            return (double) whole;
        }
        String word = text.toString();
        Matcher decimal = DECIMAL.matcher(word);
        if (decimal.matches()) {
            return inRange(Double.parseDouble(word), decimal.group(1));
        }
        Matcher hex = HEX.matcher(word);
        if (hex.matches()) {
            return inRange(Double.parseDouble(hex.group(2) == null ? word + "p0" : word), hex.group(1));
        }
        if (INFINITY.matcher(word).matches()) {
            return word.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return Double.NaN;
    }

    /** The shortest text that reads back as the same double. */
    public static String format(double value) {
        if (Double.isNaN(value)) {
            return "nan";
        }
        if (Math.copySign(1, value) < 0) {
            return "-" + format(-value);
        }
        if (Double.isInfinite(value)) {
            return "inf";
        }
        if (value == Math.rint(value) && value <= LARGEST_PLAIN_INTEGER) {
            return Long.toString((long) value);
        }
        BigDecimal decimal = shortest(value);
        int scale = decimal.scale();
        int exponent = decimal.precision() - scale - 1;
        if (scale <= 0 ? scale > -8 : (scale < 7 || Math.abs(exponent) < 4)) {
            return decimal.toPlainString();
        }
        return decimal.movePointLeft(exponent).toPlainString() + (exponent < 0 ? "e" : "e+") + exponent;
    }

    private static double inRange(double value, String digits) {
        boolean underflow = value == 0 && digits.chars().anyMatch(digit -> digit > '0');
        return underflow || Double.isInfinite(value) ? Double.NaN : value;
    }

    /** Before Java 19, {@link Double#toString} sometimes gives more digits than it needs. */
    private static BigDecimal shortest(double value) {
        BigDecimal decimal = BigDecimal.valueOf(value).stripTrailingZeros();
        if (decimal.precision() <= EXACT_DIGITS && value >= Double.MIN_NORMAL) {
            return decimal;
        }
        BigDecimal exact = new BigDecimal(value);
        for (int digits = value < Double.MIN_NORMAL ? 1 : EXACT_DIGITS; ; digits++) {
            BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
            if (Double.parseDouble(rounded.toString()) == value) {
                return rounded.stripTrailingZeros();
            }
        }
    }
}

package dev.ebb.base.bytes;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Floating-point numbers as Redis reads and prints them. */
public final class Doubles {
    /** No double takes more bytes to write. */
    private static final int MAX_WIDTH = 32;

    private static final Pattern DECIMAL = Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d++)?+");
    private static final Pattern HEX = Pattern.compile(
            "[+-]?+0x(\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)(p[+-]?+\\d++)?+", Pattern.CASE_INSENSITIVE);
    private static final Pattern INFINITY = Pattern.compile("[+-]?inf(inity)?", Pattern.CASE_INSENSITIVE);
    private static final double LARGEST_PLAIN_INTEGER = 0x1p62;

    /** Any decimal of this many digits is an exact double once its point is dropped. */
    private static final int EXACT_DIGITS = 15;

    private static final int FULL_DIGITS = 17;

    private interface RangeCheck {
        double apply(double value, String digits);
    }

    private Doubles() {}

    /** The number, or NaN for text that is none or that a double cannot hold. */
    public static double parse(Slice text) {
        double plain = parsePlain(text);
        return Double.isNaN(plain) ? parseAnyForm(text.toString(), Doubles::inRange) : plain;
    }

    /** As C's {@code strtod}: leading space is skipped, no text is 0, and what is out of range is 0 or infinite. */
    public static double parseLeniently(Slice text) {
        double plain = text.isEmpty() ? 0 : parsePlain(text);
        return Double.isNaN(plain) ? parseAnyForm(text.toString().stripLeading(), (value, digits) -> value) : plain;
    }

    /**
     * Reads a long, a signed infinity, or a short fraction such as {@code -12.5}, without allocating; NaN for all else. The digits and the
     * power of ten are both exact doubles, so their quotient is correctly rounded.
     */
    private static double parsePlain(Slice text) {
        long whole = Numbers.parseOrMin(text);
        if (whole != Long.MIN_VALUE) {
            return (double) whole;
        }
        if (text.is("+inf") || text.is("-inf")) {
            return text.byteAt(0) == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        int first = !text.isEmpty() && text.byteAt(0) == '-' ? 1 : 0;
        if (text.length() < first + 2 || text.length() > first + EXACT_DIGITS + 1) {
            return Double.NaN;
        }
        long digits = 0;
        long divisor = 0;
        for (int i = first; i < text.length(); i++) {
            int letter = text.byteAt(i);
            if (letter == '.' && divisor == 0) {
                divisor = 1;
            } else if (letter >= '0' && letter <= '9') {
                digits = digits * 10 + letter - '0';
                divisor *= 10;
            } else {
                return Double.NaN;
            }
        }
        return divisor == 0 ? Double.NaN : (first == 0 ? 1.0 : -1.0) * digits / divisor;
    }

    private static double parseAnyForm(String word, RangeCheck check) {
        Matcher decimal = DECIMAL.matcher(word);
        if (decimal.matches()) {
            return check.apply(Double.parseDouble(word), decimal.group(1));
        }
        Matcher hex = HEX.matcher(word);
        if (hex.matches()) {
            return check.apply(Double.parseDouble(hex.group(2) == null ? word + "p0" : word), hex.group(1));
        }
        if (INFINITY.matcher(word).matches()) {
            return word.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return Double.NaN;
    }

    /** Text that reads back as the same double, and is nearly always the shortest that does. */
    public static String format(double value) {
        return isPlainInteger(value) ? Long.toString((long) value) : formatCompactly(value);
    }

    /** Like {@link #format}, but an integer that ends in many zeros gets an exponent too: {@code 1e+8}. */
    public static String formatCompactly(double value) {
        return spellCompactly(value).toString();
    }

    /** What {@link #format} returns, as bytes. */
    public static Slice spell(double value) {
        return isPlainInteger(value) ? Slice.of((long) value) : spellCompactly(value);
    }

    private static Slice spellCompactly(double value) {
        byte[] target = new byte[MAX_WIDTH];
        int end = target.length;
        int start;
        if (!Double.isFinite(value) || value == 0) {
            byte[] word = (value == 0 ? "0" : Double.isNaN(value) ? "nan" : "inf").getBytes(US_ASCII);
            start = end - word.length;
            System.arraycopy(word, 0, target, start, word.length);
        } else {
            start = write(Grisu.digitsOf(Math.abs(value)), target, end);
        }
        if (!Double.isNaN(value) && Math.copySign(1, value) < 0) {
            target[--start] = '-';
        }
        return new Slice().wrap(target, start, end - start);
    }

    /** Writes the number so that it ends just before {@code end}, and returns where it starts. */
    private static int write(Grisu.Decimal decimal, byte[] target, int end) {
        int scale = decimal.scale();
        int precision = Numbers.width(decimal.digits());
        int exponent = precision - scale - 1;
        if (scale <= 0 ? scale > -8 : (scale < 7 || Math.abs(exponent) < 4)) {
            return writePlain(decimal.digits(), scale, target, end);
        }
        int at = Numbers.write(Math.abs(exponent), target, end);
        target[--at] = (byte) (exponent < 0 ? '-' : '+');
        target[--at] = 'e';
        return writePlain(decimal.digits(), precision - 1, target, at);
    }

    private static int writePlain(long digits, int scale, byte[] target, int end) {
        int at = end;
        long rest = digits;
        for (int zeros = -scale; zeros > 0; zeros--) {
            target[--at] = '0';
        }
        for (int decimals = scale; decimals > 0; decimals--, rest /= 10) {
            target[--at] = (byte) ('0' + rest % 10);
        }
        if (scale > 0) {
            target[--at] = '.';
        }
        return Numbers.write(rest, target, at);
    }

    /** As C's {@code %.17g}, which shows 0.1 as 0.10000000000000001. */
    public static String formatInFull(double value) {
        if (!Double.isFinite(value) || (isPlainInteger(value) && Math.abs(value) < 1e17) || value == 0) {
            return format(value);
        }
        BigDecimal decimal =
                new BigDecimal(value, new MathContext(FULL_DIGITS, RoundingMode.HALF_EVEN)).stripTrailingZeros();
        int exponent = decimal.precision() - decimal.scale() - 1;
        return exponent >= -4 && exponent < FULL_DIGITS
                ? decimal.toPlainString()
                : decimal.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                        + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    /** Whether it prints as the long that it equals. Negative zero does not. */
    public static boolean isPlainInteger(double value) {
        return Double.compare(value, (double) (long) value) == 0 && Math.abs(value) <= LARGEST_PLAIN_INTEGER;
    }

    private static double inRange(double value, String digits) {
        boolean underflow = value == 0 && digits.chars().anyMatch(digit -> digit > '0');
        return underflow || Double.isInfinite(value) ? Double.NaN : value;
    }
}

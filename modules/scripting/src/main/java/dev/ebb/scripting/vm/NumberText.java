package dev.ebb.scripting.vm;

import dev.ebb.base.bytes.Doubles;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** Numbers as C prints and reads them. LuaJ prints fractions as floats, and lets long integers wrap. */
public final class NumberText {
    private static final int DIGITS = 14;
    private static final double[] POWERS_OF_TEN =
            DoubleStream.iterate(1, power -> power <= 1e22, power -> 10 * power).toArray();
    private static final Pattern NUMBER = Pattern.compile(
            "\\s*+([+-]?+)(?:((?:\\d++\\.?+\\d*+|\\.\\d++)(?:e[+-]?+\\d++)?+)"
                    + "|(0x(?:\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++))(p[+-]?+\\d++)?+"
                    + "|(inf(?:inity)?+)|nan)\\s*+",
            Pattern.CASE_INSENSITIVE);

    private NumberText() {}

    /** As {@code tostring} gives it. */
    public static String format(double number) {
        return format(number, DIGITS);
    }

    /** As printf's {@code %g}, with at most 14 digits. */
    public static String format(double number, int digits) {
        if (number == Math.rint(number) && Math.abs(number) < POWERS_OF_TEN[digits]) {
            return Long.toString((long) number);
        }
        return format(number, 'g', digits, false);
    }

    /**
     * @param style printf's {@code e}, {@code f} or {@code g}
     * @param keepsPoint printf's {@code #}
     */
    public static String format(double number, char style, int precision, boolean keepsPoint) {
        String sign = number < 0 ? "-" : "";
        if (!Double.isFinite(number)) {
            return sign + (Double.isNaN(number) ? "nan" : "inf");
        }
        double size = Math.abs(number);
        return sign
                + switch (style) {
                    case 'f' -> fixed(roundToDecimals(size, precision), precision, keepsPoint);
                    case 'e' -> scientific(roundToDigits(size, precision + 1), precision, keepsPoint);
                    default -> general(size, Math.max(1, precision), keepsPoint);
                };
    }

    /** A number as it is, a string that spells one as that number, and nil for anything else. */
    public static LuaValue coerce(LuaValue value) {
        if (value instanceof LuaString string) {
            return parse(string);
        }
        return value instanceof LuaNumber ? value : LuaValue.NIL;
    }

    /** The 64 bits of a whole number, which may be signed or unsigned. */
    public static long toBits(double number) {
        return number >= 0x1p63 ? (long) (number - 0x1p64) : (long) number;
    }

    public static double fromUnsigned(long bits) {
        return bits < 0 ? 0x1p64 + (double) bits : (double) bits;
    }

    private static LuaValue parse(LuaString string) {
        int first = string.m_length == 0 ? 0 : string.luaByte(0);
        if (first == '-' || (first >= '0' && first <= '9')) {
            double usual = Doubles.parse(Strings.view(string));
            if (!Double.isNaN(usual)) {
                return LuaValue.valueOf(usual);
            }
        } else if (first > ' ' && "+.iInN".indexOf(first) < 0) {
            return LuaValue.NIL;
        }
        Matcher parts = NUMBER.matcher(Strings.text(string));
        if (!parts.matches()) {
            return LuaValue.NIL;
        }
        double size;
        if (parts.group(2) != null) {
            size = Double.parseDouble(parts.group(2));
        } else if (parts.group(3) != null) {
            size = Double.parseDouble(parts.group(3) + Objects.toString(parts.group(4), "p0"));
        } else {
            size = parts.group(5) != null ? Double.POSITIVE_INFINITY : Double.NaN;
        }
        return LuaValue.valueOf(parts.group(1).equals("-") ? -size : size);
    }

    private static String general(double size, int digits, boolean keepsZeros) {
        BigDecimal rounded = roundToDigits(size, digits).stripTrailingZeros();
        int shown = keepsZeros ? digits : rounded.precision();
        int exponent = exponent(rounded);
        return exponent < -4 || exponent >= digits
                ? scientific(rounded, shown - 1, keepsZeros)
                : fixed(rounded, Math.max(0, shown - 1 - exponent), keepsZeros);
    }

    private static String scientific(BigDecimal rounded, int decimals, boolean keepsPoint) {
        int exponent = exponent(rounded);
        return fixed(rounded.movePointLeft(exponent), decimals, keepsPoint)
                + (exponent < 0 ? "e-" : "e+")
                + (Math.abs(exponent) < 10 ? "0" : "")
                + Math.abs(exponent);
    }

    private static String fixed(BigDecimal number, int decimals, boolean keepsPoint) {
        return number.setScale(decimals, RoundingMode.HALF_EVEN).toPlainString()
                + (keepsPoint && decimals == 0 ? "." : "");
    }

    private static BigDecimal roundToDecimals(double size, int decimals) {
        double shifted = shift(size, decimals);
        return roundsSafely(shifted)
                ? BigDecimal.valueOf((long) Math.rint(shifted), decimals)
                : new BigDecimal(size).setScale(decimals, RoundingMode.HALF_EVEN);
    }

    private static BigDecimal roundToDigits(double size, int digits) {
        if (size > 0 && digits <= DIGITS) {
            int decimals = digits - 1 - (int) Math.floor(Math.log10(size));
            double shifted = shift(size, decimals);
            // Near a power of ten, the logarithm may be one off.
            if (roundsSafely(shifted) && shifted >= POWERS_OF_TEN[digits - 1] && shifted < POWERS_OF_TEN[digits]) {
                return BigDecimal.valueOf((long) Math.rint(shifted), decimals);
            }
        }
        return new BigDecimal(size).round(new MathContext(digits, RoundingMode.HALF_EVEN));
    }

    /** Moves the point to the right, or returns NaN if that takes more than one multiplication by an exact factor. */
    private static double shift(double size, int decimals) {
        return decimals >= 0 && decimals < POWERS_OF_TEN.length ? size * POWERS_OF_TEN[decimals] : Double.NaN;
    }

    /**
     * Whether a product rounds to the same integer as its exact value does, which spares working out all the digits of a
     * double. While halves are exact doubles, a multiplication's own rounding can reach one but never cross it.
     */
    private static boolean roundsSafely(double product) {
        return product < 0x1p52 && Math.abs(product - Math.rint(product)) != 0.5;
    }

    private static int exponent(BigDecimal number) {
        return number.precision() - number.scale() - 1;
    }
}

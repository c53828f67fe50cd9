package dev.ebb.scripting.vm;

import dev.ebb.base.bytes.Numbers;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** Numbers as C prints and reads them. LuaJ prints fractions as floats, and lets long integers wrap. */
public final class NumberText {
    private static final int DIGITS = 14;
    private static final double FIRST_ROUNDED_INTEGER = 1e14;
    private static final Pattern NUMBER = Pattern.compile(
            "\\s*+([+-]?+)(?:((?:\\d++\\.?+\\d*+|\\.\\d++)(?:e[+-]?+\\d++)?+)"
                    + "|(0x(?:\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++))(p[+-]?+\\d++)?+"
                    + "|(inf(?:inity)?+)|nan)\\s*+",
            Pattern.CASE_INSENSITIVE);

    private NumberText() {}

    /** As {@code tostring} gives it. */
    public static String format(double number) {
        if (number == Math.rint(number) && Math.abs(number) < FIRST_ROUNDED_INTEGER) {
            return Long.toString((long) number);
        }
        return format(number, 'g', DIGITS, false);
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
        BigDecimal exact = new BigDecimal(Math.abs(number));
        return sign
                + switch (style) {
                    case 'f' -> fixed(exact, precision, keepsPoint);
                    case 'e' -> scientific(round(exact, precision + 1), precision, keepsPoint);
                    default -> general(exact, Math.max(1, precision), keepsPoint);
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
        long whole = Numbers.parseOrMin(Strings.view(string));
        if (whole != Long.MIN_VALUE) {
            return LuaValue.valueOf((double) whole);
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

    private static String general(BigDecimal exact, int digits, boolean keepsZeros) {
        BigDecimal rounded = round(exact, digits).stripTrailingZeros();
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

    private static BigDecimal round(BigDecimal exact, int digits) {
        return exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
    }

    private static int exponent(BigDecimal number) {
        return number.precision() - number.scale() - 1;
    }
}

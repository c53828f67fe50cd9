package dev.ebb.commands.options;

import dev.ebb.base.bytes.Slice;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * A decimal number exactly as it was written: its digits times ten to the exponent.
 *
 * @param precision how many digits it has, without leading zeros
 */
record DecimalText(BigInteger digits, int precision, int exponent) {
    /** So many digits always fit a long. */
    private static final int LONG_DIGITS = 18;

    /** Far out of any number's range. A greater exponent is read as this, so that it cannot overflow. */
    private static final int MAX_EXPONENT = 1_000_000;

    /** Null unless it has digits with at most one point, and perhaps a sign before them and an exponent after. */
    static @Nullable DecimalText parse(Slice text) {
        int start = skipSign(text, 0);
        int point = skipDigits(text, start);
        boolean hasPoint = point < text.length() && text.byteAt(point) == '.';
        int end = hasPoint ? skipDigits(text, point + 1) : point;
        if (end - start == (hasPoint ? 1 : 0)) {
            return null;
        }
        int exponent = 0;
        if (end < text.length()) {
            int first = skipSign(text, end + 1);
            if (text.lowerCaseAt(end) != 'e' || first == text.length() || skipDigits(text, first) < text.length()) {
                return null;
            }
            for (int at = first; at < text.length(); at++) {
                exponent = Math.min(MAX_EXPONENT, 10 * exponent + text.byteAt(at) - '0');
            }
            exponent = text.byteAt(end + 1) == '-' ? -exponent : exponent;
        }
        return of(text, start, end, hasPoint ? exponent - (end - point - 1) : exponent);
    }

    static BigInteger powerOfTen(int exponent) {
        if (exponent > LONG_DIGITS) {
            return BigInteger.TEN.pow(exponent);
        }
        long power = 1;
        for (int i = 0; i < exponent; i++) {
            power *= 10;
        }
        return BigInteger.valueOf(power);
    }

    /** Gathers the digits in a long, and turns to the slower BigInteger only when that is full. */
    private static DecimalText of(Slice text, int start, int end, int exponent) {
        BigInteger earlier = BigInteger.ZERO;
        long latest = 0;
        int precision = 0;
        for (int at = start; at < end; at++) {
            int digit = text.byteAt(at);
            if (digit != '.' && (digit != '0' || precision > 0)) {
                latest = 10 * latest + digit - '0';
                if (++precision % LONG_DIGITS == 0) {
                    earlier = append(earlier, latest, LONG_DIGITS);
                    latest = 0;
                }
            }
        }
        BigInteger digits = append(earlier, latest, precision % LONG_DIGITS);
        return new DecimalText(text.byteAt(0) == '-' ? digits.negate() : digits, precision, exponent);
    }

    private static BigInteger append(BigInteger earlier, long digits, int count) {
        BigInteger latest = BigInteger.valueOf(digits);
        return earlier.signum() == 0
                ? latest
                : earlier.multiply(powerOfTen(count)).add(latest);
    }

    private static int skipSign(Slice text, int at) {
        return at < text.length() && (text.byteAt(at) == '+' || text.byteAt(at) == '-') ? at + 1 : at;
    }

    private static int skipDigits(Slice text, int from) {
        int at = from;
        while (at < text.length() && text.byteAt(at) >= '0' && text.byteAt(at) <= '9') {
            at++;
        }
        return at;
    }
}

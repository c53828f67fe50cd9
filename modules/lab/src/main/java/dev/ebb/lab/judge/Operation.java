package dev.ebb.lab.judge;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.text.UserText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/**
 * One line of a history. Times are in microseconds, and one operation precedes another only if its end is less than the
 * other's start.
 *
 * @param kind {@code HOLD}, {@code WRITE} or {@code READ}
 * @param value JSON in a canonical form, so that equal values are equal strings
 * @param deadlineUs when a written value expires, or {@link #NEVER}
 */
public record Operation(
        int line,
        String client,
        Event.Kind kind,
        String key,
        long startUs,
        long endUs,
        Event.Outcome outcome,
        String value,
        long deadlineUs,
        @Nullable BigInteger token) {
    /** The value of a key that does not exist. */
    public static final String MISSING = "null";

    public static final long NEVER = Long.MAX_VALUE;

    /** A time as a history has it: in milliseconds, with no more decimals than it needs. */
    public static BigDecimal inMs(long timeUs) {
        return BigDecimal.valueOf(timeUs).divide(BigDecimal.valueOf(1000), MathContext.UNLIMITED);
    }

    Operation withTimes(long newStartUs, long newEndUs) {
        return new Operation(line, client, kind, key, newStartUs, newEndUs, outcome, value, deadlineUs, token);
    }

    public boolean isOk() {
        return outcome == Event.Outcome.OK;
    }

    public boolean isMissing() {
        return value.equals(MISSING);
    }

    boolean isFailed() {
        return outcome == Event.Outcome.REFUSED;
    }

    /** The last moment at which it can take effect. A write that got no answer may still be on its way. */
    long latestEffectUs() {
        return isOk() ? endUs : NEVER;
    }

    /** As in {@code line 7: alice read "full" from 120 to 125 ms}, and safe to print. */
    public String describe() {
        String action = switch (kind) {
            case HOLD -> "held the lock" + (token == null ? "" : " with token " + token);
            case READ -> "read " + UserText.brief(value);
            default ->
                "wrote " + UserText.brief(value) + (deadlineUs == NEVER ? "" : " with deadline " + inMs(deadlineUs));
        };
        String doubt = isOk() ? "" : isFailed() ? " (failed)" : " (outcome unknown)";
        return "line " + line + ": client " + UserText.brief(client) + " " + action + " from " + inMs(startUs) + " to "
                + inMs(endUs) + " ms" + doubt;
    }
}

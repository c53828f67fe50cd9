package dev.ebb.lab.judge;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.text.UserText;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * One line of a history. Times are whole milliseconds, and one operation precedes another only if it ended in an
 * earlier millisecond than the other began in.
 *
 * @param kind {@code HOLD}, {@code WRITE} or {@code READ}
 * @param value JSON in a canonical form, so that equal values are equal strings
 * @param deadlineMs when a written value expires, or {@link #NEVER}
 */
public record Operation(
        int line,
        String client,
        Event.Kind kind,
        String key,
        long startMs,
        long endMs,
        Event.Outcome outcome,
        String value,
        long deadlineMs,
        @Nullable BigInteger token) {
    /** The value of a key that does not exist. */
    public static final String MISSING = "null";

    public static final long NEVER = Long.MAX_VALUE;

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
    long latestEffectMs() {
        return isOk() ? endMs : NEVER;
    }

    /** As in {@code line 7: alice read "full" from 120 to 125 ms}, and safe to print. */
    public String describe() {
        String action = switch (kind) {
            case HOLD -> "held the lock" + (token == null ? "" : " with token " + token);
            case READ -> "read " + UserText.brief(value);
            default -> "wrote " + UserText.brief(value) + (deadlineMs == NEVER ? "" : " with deadline " + deadlineMs);
        };
        String doubt = isOk() ? "" : isFailed() ? " (failed)" : " (outcome unknown)";
        return "line " + line + ": client " + UserText.brief(client) + " " + action + " from " + startMs + " to "
                + endMs + " ms" + doubt;
    }
}

package dev.ebb.tools.sources;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a replay ends.
 *
 * @param until the last millisecond to repeat. A flush in that very millisecond ends the replay before it.
 * @param beforeFlush the number of the flush before which it ends
 */
public record StopPoint(Instant until, long beforeFlush) {
    public static final StopPoint END = new StopPoint(Instant.MAX, Long.MAX_VALUE);

    public static StopPoint until(Instant moment) {
        return new StopPoint(moment, END.beforeFlush);
    }

    public static StopPoint beforeFlush(long number) {
        return new StopPoint(END.until, number);
    }

    public boolean isMoment() {
        return !until.equals(END.until);
    }

    public boolean isFlush() {
        return beforeFlush != END.beforeFlush;
    }

    public boolean isBefore(@Nullable Instant time) {
        return time != null && time.isAfter(until);
    }
}

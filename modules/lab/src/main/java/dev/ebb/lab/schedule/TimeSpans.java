package dev.ebb.lab.schedule;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as a schedule spells them: {@code 500ms}, {@code 1.5s} or {@code 2m}. */
public final class TimeSpans {
    private static final Duration LONGEST = Duration.ofDays(1);
    private static final Pattern SPAN = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)(ms|s|m)");

    private TimeSpans() {}

    /** @throws IllegalArgumentException with a message for the user */
    public static Duration parse(String text) {
        Matcher parts = SPAN.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("expected a time such as 500ms, 1.5s or 2m, not '" + text + "'");
        }
        long unitMs = switch (parts.group(2)) {
            case "m" -> 60_000;
            case "s" -> 1000;
            default -> 1;
        };
        Duration span = Duration.ofMillis(new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(unitMs))
                .longValue());
        if (span.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(text + " is more than a day, which is the limit");
        }
        return span;
    }

    public static String format(Duration span) {
        return BigDecimal.valueOf(span.toMillis(), 3).stripTrailingZeros().toPlainString() + "s";
    }
}

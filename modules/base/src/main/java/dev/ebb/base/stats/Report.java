package dev.ebb.base.stats;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Named figures, in the order that they were given. */
public final class Report {
    private static final String UNITS = "KMGTP";

    private final Map<String, String> fields = new LinkedHashMap<>();

    /** Names and values may come from clients, so neither can hold a line break, nor a name a colon. */
    public Report field(String name, String value) {
        fields.put(oneLine(name).replace(':', '_'), oneLine(value));
        return this;
    }

    public Report field(String name, long value) {
        return field(name, Long.toString(value));
    }

    public Report flag(String name, boolean isSet) {
        return field(name, isSet ? 1 : 0);
    }

    public Report decimal(String name, double value) {
        return field(name, fixedPoint(value, 2));
    }

    /** A size in bytes, and its {@code _human} twin. */
    public Report size(String name, long bytes) {
        int power = Math.min(UNITS.length(), (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
        String human =
                power == 0 ? bytes + "B" : fixedPoint(bytes / Math.pow(1024, power), 2) + UNITS.charAt(power - 1);
        return field(name, bytes).field(name + "_human", human);
    }

    public Map<String, String> fields() {
        return Collections.unmodifiableMap(fields);
    }

    /** A figure with so many decimals. {@code String.format} takes about a microsecond for each. */
    public static String fixedPoint(double value, int decimals) {
        double scaled = value * Math.pow(10, decimals);
        return Math.abs(scaled) < Long.MAX_VALUE
                ? BigDecimal.valueOf(Math.round(scaled), decimals).toPlainString()
                : String.format(Locale.ROOT, "%." + decimals + "f", value);
    }

    private static String oneLine(String text) {
        return text.replace('\r', ' ').replace('\n', ' ');
    }
}

package dev.ebb.cli.files;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Times as people write and read them, to the millisecond. */
final class Moments implements ITypeConverter<Instant> {
    private static final DateTimeFormatter UTC =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    /** A number this short is in seconds. A longer one would be after the year 5138, so it is in milliseconds. */
    private static final Pattern SECONDS = Pattern.compile("\\d{1,11}(\\.\\d+)?");

    private static final Pattern MILLISECONDS = Pattern.compile("\\d{12,18}");

    static String format(@Nullable Instant time) {
        return time == null ? "unknown" : UTC.format(time);
    }

    @Override
    public Instant convert(String text) {
        if (SECONDS.matcher(text).matches()) {
            return Instant.ofEpochMilli(new BigDecimal(text).movePointRight(3).longValue());
        }
        if (MILLISECONDS.matcher(text).matches()) {
            return Instant.ofEpochMilli(Long.parseLong(text));
        }
        try {
            return DateTimeFormatter.ISO_DATE_TIME
                    .withZone(ZoneId.systemDefault())
                    .parse(text.replace(' ', 'T'), Instant::from)
                    .truncatedTo(ChronoUnit.MILLIS);
        } catch (DateTimeParseException e) {
            throw new TypeConversionException(
                    "expected a time such as 2027-03-01T09:30:00Z, or seconds or milliseconds since 1970");
        }
    }
}

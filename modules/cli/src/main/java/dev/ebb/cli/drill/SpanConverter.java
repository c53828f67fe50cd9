package dev.ebb.cli.drill;

import dev.ebb.lab.schedule.TimeSpans;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option's length of time as a schedule spells it, or as a bare number of seconds. */
final class SpanConverter implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
        try {
            return TimeSpans.parse(text.matches("[\\d.]+") ? text + "s" : text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}

package dev.ebb.lab.judge;

import com.google.gson.stream.JsonToken;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.judge.JsonFields.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns one line into an operation, or says what is wrong with it. */
final class LineParser {
    private static final Set<String> FIELDS =
            Set.of("client", "op", "key", "start_ms", "end_ms", "token", "value", "outcome", "deadline_ms");
    private static final Pattern TOKEN = Pattern.compile("-?[0-9]{1,40}");

    /** The difference of two times must fit a long in microseconds. */
    private static final BigDecimal LARGEST_TIME = new BigDecimal("4e15");

    private final int line;
    private final Map<String, Field> fields;

    private LineParser(int line, Map<String, Field> fields) {
        this.line = line;
        this.fields = fields;
    }

    /** @param share returns one copy of equal names, which saves memory in a long history */
    static Operation parse(int line, String text, UnaryOperator<String> share) throws BadLineException {
        try {
            return new LineParser(line, JsonFields.read(line, text, FIELDS)).operation(share);
        } catch (NumberFormatException | ArithmeticException e) {
            throw new BadLineException(line, "a number's exponent is too large");
        }
    }

    private Operation operation(UnaryOperator<String> share) throws BadLineException {
        String client = share.apply(name("client"));
        Event.Kind kind = kind();
        String key = share.apply(name("key"));
        BigDecimal start = time("start_ms");
        BigDecimal end = time("end_ms");
        if (end.compareTo(start) < 0) {
            throw new BadLineException(line, "'end_ms' (" + end + ") is before 'start_ms' (" + start + ")");
        }
        Event.Outcome outcome = outcome();
        // A read that got no answer has no value to give.
        boolean hasValue = kind == Event.Kind.WRITE || (kind == Event.Kind.READ && outcome == Event.Outcome.OK);
        String value = hasValue ? required("value").canonical() : Operation.MISSING;
        boolean expires = kind == Event.Kind.WRITE && has("deadline_ms") && !value.equals(Operation.MISSING);
        return new Operation(
                line,
                client,
                kind,
                key,
                microseconds(start),
                microseconds(end),
                outcome,
                value,
                expires ? DeadlineRounding.toWholeMs(microseconds(time("deadline_ms"))) : Operation.NEVER,
                kind == Event.Kind.HOLD ? token() : null);
    }

    private String name(String name) throws BadLineException {
        Field field = required(name);
        if (field.type() != JsonToken.STRING && field.type() != JsonToken.NUMBER) {
            throw wrong(name, "a string or a number");
        }
        return field.plain();
    }

    private Event.Kind kind() throws BadLineException {
        return switch (required("op").text()) {
            case "hold" -> Event.Kind.HOLD;
            case "write" -> Event.Kind.WRITE;
            case "read" -> Event.Kind.READ;
            default -> throw wrong("op", "\"hold\", \"write\" or \"read\"");
        };
    }

    private Event.Outcome outcome() throws BadLineException {
        return switch (has("outcome") ? required("outcome").text() : "ok") {
            case "ok" -> Event.Outcome.OK;
            case "failed" -> Event.Outcome.REFUSED;
            case "unknown" -> Event.Outcome.UNKNOWN;
            default -> throw wrong("outcome", "\"ok\", \"failed\" or \"unknown\"");
        };
    }

    private BigDecimal time(String name) throws BadLineException {
        Field field = required(name);
        if (field.type() != JsonToken.NUMBER) {
            throw wrong(name, "a number");
        }
        BigDecimal time = new BigDecimal(field.text());
        if (time.abs().compareTo(LARGEST_TIME) > 0) {
            throw wrong(name, "a number of milliseconds between -4e15 and 4e15");
        }
        return time;
    }

    /** Rounding down can make two times equal, but never reverses their order, so it makes up no violation. */
    private static long microseconds(BigDecimal timeMs) {
        BigDecimal timeUs = timeMs.scaleByPowerOfTen(3);
        // Rounding a number such as 1e-999999999 would first compute that power of ten.
        if (timeUs.signum() == 0 || timeUs.precision() <= timeUs.scale()) {
            return timeUs.signum() < 0 ? -1 : 0;
        }
        return timeUs.setScale(0, RoundingMode.FLOOR).longValueExact();
    }

    /** A string of digits will do, since JavaScript cannot write every 64-bit number in any other way. */
    private @Nullable BigInteger token() throws BadLineException {
        if (!has("token")) {
            return null;
        }
        String digits = required("token").plain();
        if (!TOKEN.matcher(digits).matches()) {
            throw wrong("token", "a whole number");
        }
        return new BigInteger(digits);
    }

    /** An optional field that is null counts as absent. */
    private boolean has(String name) {
        Field field = fields.get(name);
        return field != null && field.type() != JsonToken.NULL;
    }

    private Field required(String name) throws BadLineException {
        Field field = fields.get(name);
        if (field == null) {
            throw new BadLineException(line, "the field '" + name + "' is missing");
        }
        return field;
    }

    private BadLineException wrong(String name, String expected) throws BadLineException {
        return new BadLineException(
                line,
                "'" + name + "' must be " + expected + ", not ",
                required(name).canonical());
    }
}

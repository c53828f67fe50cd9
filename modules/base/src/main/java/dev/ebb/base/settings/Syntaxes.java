package dev.ebb.base.settings;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The usual types of directive. */
public final class Syntaxes {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,19})(b|[kmg]b?)?", Pattern.CASE_INSENSITIVE);
    private static final Pattern TIME = Pattern.compile("(\\d{1,18})([smhd]?)");

    private Syntaxes() {}

    public static Syntax<Boolean> yesNo() {
        return word("yes or no", Syntaxes::parseYesNo, truth -> truth ? "yes" : "no");
    }

    public static Syntax<Integer> integer(int min, int max) {
        return word(range(min, max, Integer.MAX_VALUE), text -> (int) parseInteger(text, min, max), String::valueOf);
    }

    public static Syntax<Long> longInteger(long min, long max) {
        return word(range(min, max, Long.MAX_VALUE), text -> parseInteger(text, min, max), String::valueOf);
    }

    /** A number of bytes, with an optional unit: k, m and g count in thousands, kb, mb and gb in 1024s. */
    public static Syntax<Long> size(long min, long max) {
        return word(
                "bytes, " + range(min, max, Long.MAX_VALUE),
                text -> within(parseSize(text), min, max),
                String::valueOf);
    }

    /** A number of seconds, with an optional unit: s, m, h or d. */
    public static Syntax<Integer> seconds() {
        return word("seconds, or a number with s, m, h or d", Syntaxes::parseSeconds, String::valueOf);
    }

    public static Syntax<String> text() {
        return word("text", text -> text, text -> text);
    }

    /** A name within a folder. */
    public static Syntax<String> fileName() {
        return word("a file name", Syntaxes::parseFileName, text -> text);
    }

    /** One of an enum's constants, spelt in lower case with hyphens. */
    public static <E extends Enum<E>> Syntax<E> choice(Class<E> type) {
        List<E> choices = List.of(type.getEnumConstants());
        String listed = choices.stream().map(Syntaxes::spell).collect(Collectors.joining(", "));
        Function<String, E> parser = text -> choices.stream()
                .filter(choice -> spell(choice).equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("argument(s) must be one of the following: " + listed));
        return word(listed, parser, Syntaxes::spell);
    }

    public static String spell(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A value of exactly one word. */
    public static <T> Syntax<T> word(String description, Function<String, T> parser, Function<T, String> formatter) {
        return new Syntax<>() {
            @Override
            public T parse(List<String> words) {
                if (words.size() != 1) {
                    throw new IllegalArgumentException("wrong number of arguments: it takes one (" + description + ")");
                }
                return parser.apply(words.get(0));
            }

            @Override
            public List<String> format(T value) {
                return List.of(formatter.apply(value));
            }

            @Override
            public String describe() {
                return description;
            }
        };
    }

    public static long parseInteger(String text, long min, long max) {
        try {
            return within(Long.parseLong(text), min, max);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("argument couldn't be parsed into an integer", e);
        }
    }

    public static long parseSize(String text) {
        Matcher size = SIZE.matcher(text);
        if (size.matches()) {
            String unit = Objects.toString(size.group(2), "b").toLowerCase(Locale.ROOT);
            BigInteger bytes = BigInteger.valueOf(unit.length() == 2 ? 1024 : 1000)
                    .pow("bkmg".indexOf(unit.charAt(0)))
                    .multiply(new BigInteger(size.group(1)));
            if (bytes.bitLength() < Long.SIZE) {
                return bytes.longValue();
            }
        }
        throw new IllegalArgumentException(
                "argument must be a memory value: a whole number, with no unit or with b, k, kb, m, mb, g or gb");
    }

    private static int parseSeconds(String text) {
        Matcher time = TIME.matcher(text.toLowerCase(Locale.ROOT));
        if (!time.matches()) {
            throw new IllegalArgumentException(
                    "argument must be a time: a whole number of seconds, or one with s, m, h or d, such as 12h");
        }
        TimeUnit unit = switch (time.group(2)) {
            case "m" -> TimeUnit.MINUTES;
            case "h" -> TimeUnit.HOURS;
            case "d" -> TimeUnit.DAYS;
            default -> TimeUnit.SECONDS;
        };
        return (int) within(unit.toSeconds(Long.parseLong(time.group(1))), 0, Integer.MAX_VALUE);
    }

    private static boolean parseYesNo(String text) {
        if (!text.equalsIgnoreCase("yes") && !text.equalsIgnoreCase("no")) {
            throw new IllegalArgumentException("argument must be 'yes' or 'no'");
        }
        return text.equalsIgnoreCase("yes");
    }

    private static String parseFileName(String text) {
        if (text.isEmpty() || text.equals(".") || text.equals("..") || text.matches("(?s).*[/\\\\\\p{Cntrl}].*")) {
            throw new IllegalArgumentException("it can't be a path, just a filename");
        }
        return text;
    }

    private static long within(long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException("argument must be between " + min + " and " + max + " inclusive");
        }
        return value;
    }

    private static String range(long min, long max, long unbounded) {
        return max == unbounded ? min + " or more" : min + " to " + max;
    }
}

package dev.ebb.scripting.stdlib;

import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ScriptError;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.luaj.vm2.LuaString;

/** One call of {@code string.format}. */
final class Format {
    private static final Pattern DIRECTIVE = Pattern.compile("%([-+ #0]*)(\\d*)(?:\\.(\\d*))?(.?)", Pattern.DOTALL);
    private static final int MAX_FLAGS = 5;
    private static final int MAX_WIDTH_DIGITS = 2;
    private static final int NO_PRECISION = -1;
    private static final int USUAL_PRECISION = 6;

    private final LuaArguments args;
    private final Output output;
    private int argument = 1;

    // The parts of the conversion that is being formatted, such as %-5.2f.
    private String flags = "";
    private int width;
    private int precision;

    Format(LuaArguments args, Meter meter) {
        this.args = args;
        output = new Output(meter);
    }

    LuaString run() {
        String template = args.text(1);
        Matcher directive = DIRECTIVE.matcher(template);
        int copied = 0;
        while (directive.find()) {
            output.add(template.substring(copied, directive.start()));
            copied = directive.end();
            if (directive.group().equals("%%")) {
                output.add('%');
            } else {
                begin(directive);
                convert(directive.group(4));
            }
        }
        return output.add(template.substring(copied)).finish();
    }

    private void begin(Matcher directive) {
        if (++argument > args.count()) {
            throw args.bad(argument, "no value");
        }
        flags = directive.group(1);
        if (flags.length() > MAX_FLAGS) {
            throw ScriptError.of("invalid format (repeated flags)");
        }
        width = size(directive.group(2));
        precision = directive.group(3) == null ? NO_PRECISION : size(directive.group(3));
    }

    private static int size(String digits) {
        if (digits.length() > MAX_WIDTH_DIGITS) {
            throw ScriptError.of("invalid format (width or precision too long)");
        }
        return Integer.parseInt("0" + digits);
    }

    private void convert(String conversion) {
        switch (conversion) {
            case "c" -> pad("", String.valueOf((char) (args.integer(argument) & 0xff)), false);
            case "d", "i" -> signed((long) args.number(argument));
            case "u" -> unsigned("", 10, false);
            case "o" -> unsigned("0", 8, false);
            case "x" -> unsigned("0x", 16, false);
            case "X" -> unsigned("0X", 16, true);
            case "e", "E", "f", "g", "G" -> real(args.number(argument), conversion.charAt(0));
            case "q" -> quote(args.string(argument));
            case "s" -> text(args.text(argument));
            default -> throw ScriptError.of("invalid option '%" + conversion + "' to 'format'");
        }
    }

    private void signed(long number) {
        integer(sign(number < 0), Long.toUnsignedString(number < 0 ? -number : number));
    }

    private void unsigned(String prefix, int base, boolean isUpperCase) {
        long bits = NumberText.toBits(args.number(argument));
        String digits = Long.toUnsignedString(bits, base);
        integer(flags.contains("#") && bits != 0 ? prefix : "", isUpperCase ? digits.toUpperCase(Locale.ROOT) : digits);
    }

    private void integer(String prefix, String digits) {
        String shown = precision == 0 && digits.equals("0") ? "" : digits;
        pad(prefix, "0".repeat(Math.max(0, precision - shown.length())) + shown, precision == NO_PRECISION);
    }

    private void real(double number, char style) {
        String digits = NumberText.format(
                Math.abs(number),
                Character.toLowerCase(style),
                precision == NO_PRECISION ? USUAL_PRECISION : precision,
                flags.contains("#"));
        pad(
                sign(number < 0),
                Character.isUpperCase(style) ? digits.toUpperCase(Locale.ROOT) : digits,
                Double.isFinite(number));
    }

    private void text(String text) {
        pad("", precision == NO_PRECISION ? text : text.substring(0, Math.min(precision, text.length())), false);
    }

    private void quote(LuaString string) {
        output.add('"');
        for (int i = 0; i < string.length(); i++) {
            int letter = string.luaByte(i);
            switch (letter) {
                case '"', '\\', '\n' -> output.add('\\').add(letter);
                case '\r' -> output.add("\\r");
                case 0 -> output.add("\\000");
                default -> output.add(letter);
            }
        }
        output.add('"');
    }

    private String sign(boolean isNegative) {
        if (isNegative || flags.contains("+")) {
            return isNegative ? "-" : "+";
        }
        return flags.contains(" ") ? " " : "";
    }

    private void pad(String prefix, String body, boolean mayUseZeros) {
        int missing = Math.max(0, width - prefix.length() - body.length());
        if (flags.contains("-")) {
            output.add(prefix).add(body).add(" ".repeat(missing));
        } else if (mayUseZeros && flags.contains("0")) {
            output.add(prefix).add("0".repeat(missing)).add(body);
        } else {
            output.add(" ".repeat(missing)).add(prefix).add(body);
        }
    }
}

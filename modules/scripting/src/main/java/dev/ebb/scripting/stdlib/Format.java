package dev.ebb.scripting.stdlib;

import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ScriptError;
import java.util.Locale;
import org.luaj.vm2.LuaString;

/** One call of {@code string.format}. */
final class Format {
    private static final String FLAGS = "-+ #0";
    private static final int END = -1;
    private static final int MAX_FLAGS = 5;
    private static final int MAX_WIDTH_DIGITS = 2;
    private static final int NO_PRECISION = -1;
    private static final int USUAL_PRECISION = 6;

    private final LuaArguments args;
    private final Output output;
    private final LuaString template;
    private int next;
    private int argument = 1;

    // The parts of the conversion that is being formatted, such as %-5.2f.
    private int flags;
    private int width;
    private int precision;

    Format(LuaArguments args, Meter meter) {
        this.args = args;
        output = new Output(meter);
        template = args.string(1);
    }

    LuaString run() {
        while (next < template.length()) {
            int letter = template.luaByte(next++);
            if (letter != '%' || skip('%')) {
                output.add(letter);
            } else {
                readOptions();
                convert();
            }
        }
        return output.finish();
    }

    private void readOptions() {
        if (++argument > args.count()) {
            throw args.bad(argument, "no value");
        }
        flags = 0;
        for (int count = 1; FLAGS.indexOf(peek()) >= 0; count++) {
            if (count > MAX_FLAGS) {
                throw ScriptError.of("invalid format (repeated flags)");
            }
            flags |= bitOf(template.luaByte(next++));
        }
        width = readSize();
        precision = skip('.') ? readSize() : NO_PRECISION;
    }

    private int readSize() {
        int size = 0;
        for (int count = 1; peek() >= '0' && peek() <= '9'; count++) {
            if (count > MAX_WIDTH_DIGITS) {
                throw ScriptError.of("invalid format (width or precision too long)");
            }
            size = 10 * size + template.luaByte(next++) - '0';
        }
        return size;
    }

    private boolean skip(char wanted) {
        boolean isThere = peek() == wanted;
        next += isThere ? 1 : 0;
        return isThere;
    }

    private int peek() {
        return next < template.length() ? template.luaByte(next) : END;
    }

    private boolean has(char flag) {
        return (flags & bitOf(flag)) != 0;
    }

    /** Every flag is among the 32 characters that start with the space. */
    private static int bitOf(int flag) {
        return 1 << (flag - ' ');
    }

    private void convert() {
        int conversion = peek();
        next++;
        switch (conversion) {
            case 'c' -> pad("", String.valueOf((char) (args.integer(argument) & 0xff)), false);
            case 'd', 'i' -> signed((long) args.number(argument));
            case 'u' -> unsigned("", 10, false);
            case 'o' -> unsigned("0", 8, false);
            case 'x' -> unsigned("0x", 16, false);
            case 'X' -> unsigned("0X", 16, true);
            case 'e', 'E', 'f', 'g', 'G' -> real(args.number(argument), (char) conversion);
            case 'q' -> quote(args.string(argument));
            case 's' -> text(args.string(argument));
            default ->
                throw ScriptError.of("invalid option '%" + (conversion == END ? "" : Character.toString(conversion))
                        + "' to 'format'");
        }
    }

    private void signed(long number) {
        integer(sign(number < 0), Long.toUnsignedString(number < 0 ? -number : number));
    }

    private void unsigned(String prefix, int base, boolean isUpperCase) {
        long bits = NumberText.toBits(args.number(argument));
        String digits = Long.toUnsignedString(bits, base);
        integer(has('#') && bits != 0 ? prefix : "", isUpperCase ? digits.toUpperCase(Locale.ROOT) : digits);
    }

    private void integer(String prefix, String digits) {
        String shown = precision == 0 && digits.equals("0") ? "" : digits;
        pad(
                prefix,
                precision > shown.length() ? "0".repeat(precision - shown.length()) + shown : shown,
                precision == NO_PRECISION);
    }

    private void real(double number, char style) {
        String digits = NumberText.format(
                Math.abs(number),
                Character.toLowerCase(style),
                precision == NO_PRECISION ? USUAL_PRECISION : precision,
                has('#'));
        pad(
                sign(number < 0),
                Character.isUpperCase(style) ? digits.toUpperCase(Locale.ROOT) : digits,
                Double.isFinite(number));
    }

    private void text(LuaString text) {
        int length = precision == NO_PRECISION ? text.length() : Math.min(precision, text.length());
        int missing = width - length;
        output.repeat(' ', has('-') ? 0 : missing).add(text, 0, length).repeat(' ', has('-') ? missing : 0);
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
        if (isNegative || has('+')) {
            return isNegative ? "-" : "+";
        }
        return has(' ') ? " " : "";
    }

    private void pad(String prefix, String body, boolean mayUseZeros) {
        int missing = Math.max(0, width - prefix.length() - body.length());
        if (has('-')) {
            output.add(prefix).add(body).repeat(' ', missing);
        } else if (mayUseZeros && has('0')) {
            output.add(prefix).repeat('0', missing).add(body);
        } else {
            output.repeat(' ', missing).add(prefix).add(body);
        }
    }
}

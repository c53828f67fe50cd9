package dev.ebb.scripting.codecs;

import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptError;
import java.util.ArrayList;
import java.util.List;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code struct} library, with the sizes of a 64-bit, little-endian machine. An instance walks one format. */
public final class Struct {
    private static final int MAX_INTEGER_BYTES = 32;

    private final LuaArguments args;
    private final Meter meter;
    private final String format;
    private int next;
    private boolean isBigEndian;
    private int alignment = 1;

    // The field of the format that is being packed or unpacked.
    private char type;
    private int size;

    private Struct(LuaArguments args, Meter meter) {
        this.args = args;
        this.meter = meter;
        format = args.text(1);
    }

    public static ReadOnlyTable table(Meter meter) {
        return new Builtins(meter)
                .add("pack", args -> new Struct(args, meter).pack())
                .add("unpack", args -> new Struct(args, meter).unpack())
                .add("size", args -> new Struct(args, meter).size())
                .table();
    }

    private Varargs pack() {
        Output packed = new Output(meter);
        int argument = 2;
        while (nextField()) {
            packed.add("\0".repeat(padding(packed.size())));
            switch (type) {
                case 'x' -> packed.add(0);
                case 'f' -> packed.add(Float.floatToRawIntBits((float) args.number(argument++)), size, isBigEndian);
                case 'd' -> packed.add(Double.doubleToRawLongBits(args.number(argument++)), size, isBigEndian);
                case 's' -> packed.add(args.string(argument++)).add(0);
                case 'c' -> {
                    LuaString text = args.string(argument++);
                    if (text.length() < size) {
                        throw args.bad(argument, "string too short");
                    }
                    packed.add(text, 0, size == 0 ? text.length() : size);
                }
                default -> {
                    String excess = "\0".repeat(Math.max(0, size - Long.BYTES));
                    packed.add(isBigEndian ? excess : "")
                            .add(NumberText.toBits(args.number(argument++)), size - excess.length(), isBigEndian)
                            .add(isBigEndian ? "" : excess);
                }
            }
        }
        return packed.finish();
    }

    private Varargs unpack() {
        LuaString data = args.string(2);
        long at = args.integer(3, 1) - 1L;
        if (at < 0) {
            throw args.bad(3, "offset must be 1 or greater");
        }
        List<LuaValue> values = new ArrayList<>();
        while (nextField()) {
            at += padding(at);
            if (type == 'c' && size == 0) {
                size = takeLength(values);
            }
            if (size < 0 || at + size > data.length()) {
                throw args.bad(2, "data string too short");
            }
            if (type != 'x') {
                values.add(read(data, (int) at));
                meter.hold((long) Meter.SLOT_BYTES + size);
            }
            at += size;
        }
        values.add(LuaValue.valueOf((double) (at + 1)));
        return LuaValue.varargsOf(values.toArray(LuaValue[]::new));
    }

    private static int takeLength(List<LuaValue> values) {
        LuaValue length = values.isEmpty() ? LuaValue.NIL : NumberText.coerce(values.remove(values.size() - 1));
        if (length.isnil()) {
            throw ScriptError.of("format 'c0' needs a previous size");
        }
        return (int) length.todouble();
    }

    private LuaValue read(LuaString data, int at) {
        if (type == 's') {
            int end = data.indexOf((byte) 0, at);
            if (end < 0) {
                throw ScriptError.of("unfinished string in data");
            }
            size = end + 1 - at;
            return data.substring(at, end);
        }
        if (type == 'c') {
            return data.substring(at, at + size);
        }
        long bits = 0;
        for (int i = 0; i < size; i++) {
            bits = (bits << Byte.SIZE) | data.luaByte(at + (isBigEndian ? i : size - 1 - i));
        }
        int spare = Byte.SIZE * Math.max(0, Long.BYTES - size);
        return LuaValue.valueOf(
                switch (type) {
                    case 'f' -> (double) Float.intBitsToFloat((int) bits);
                    case 'd' -> Double.longBitsToDouble(bits);
                    default ->
                        Character.isLowerCase(type)
                                ? (double) ((bits << spare) >> spare)
                                : NumberText.fromUnsigned(bits);
                });
    }

    private Varargs size() {
        long total = 0;
        while (nextField()) {
            if (size == 0) {
                throw args.bad(1, "option '" + (type == 'c' ? "c0" : type) + "' has no fixed size");
            }
            total += (long) padding(total) + size;
        }
        return LuaValue.valueOf((double) total);
    }

    private boolean nextField() {
        while (next < format.length()) {
            meter.step();
            type = format.charAt(next++);
            switch (type) {
                case ' ' -> {}
                case '>', '<' -> isBigEndian = type == '>';
                case '!' -> {
                    alignment = count(Long.BYTES);
                    if (Integer.bitCount(alignment) != 1) {
                        throw ScriptError.of("alignment " + alignment + " is not a power of 2");
                    }
                }
                default -> {
                    size = fieldSize();
                    return true;
                }
            }
        }
        return false;
    }

    private int fieldSize() {
        int bytes = switch (type) {
            case 'b', 'B', 'x' -> Byte.BYTES;
            case 'h', 'H' -> Short.BYTES;
            case 'l', 'L', 'T', 'd' -> Long.BYTES;
            case 'f' -> Float.BYTES;
            case 'i', 'I' -> count(Integer.BYTES);
            case 'c' -> count(1);
            case 's' -> 0;
            default -> throw args.bad(1, "invalid format option '" + type + "'");
        };
        if (type != 'c' && bytes > MAX_INTEGER_BYTES) {
            throw ScriptError.of("integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
        }
        return bytes;
    }

    private int count(int fallback) {
        int start = next;
        while (next < format.length() && Character.isDigit(format.charAt(next))) {
            next++;
        }
        try {
            return start == next ? fallback : Integer.parseInt(format, start, next, 10);
        } catch (NumberFormatException e) {
            throw ScriptError.of("integral size overflow");
        }
    }

    private int padding(long at) {
        return size == 0 || type == 'c' ? 0 : (int) (-at & (Math.min(size, alignment) - 1));
    }
}

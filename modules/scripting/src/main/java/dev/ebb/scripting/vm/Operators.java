package dev.ebb.scripting.vm;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaDouble;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaInteger;
import org.luaj.vm2.LuaNil;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/**
 * Lua 5.1's operators. Numbers and strings are handled here, because LuaJ prints, reads and orders them differently.
 * They are told apart by their classes, which costs less than a virtual call on a value that may be of any type.
 */
final class Operators {
    private final Meter meter;
    private final LuaTable stringMethods;

    /** @param stringMethods stands in for the strings' metatable, which LuaJ would keep in a static field */
    Operators(Meter meter, LuaTable stringMethods) {
        this.meter = meter;
        this.stringMethods = stringMethods;
    }

    /** Null stands for a number that is not boxed. */
    @SuppressWarnings("ReferenceEquality") // There is only one false.
    static boolean isTrue(@Nullable LuaValue value) {
        return value != LuaValue.FALSE && !(value instanceof LuaNil);
    }

    /** The value has to be a number. */
    static double toDouble(LuaValue number) {
        return number instanceof LuaInteger whole ? whole.v : ((LuaDouble) number).todouble();
    }

    static double modulo(double x, double y) {
        return x - Math.floor(x / y) * y;
    }

    static LuaValue calculate(int opcode, LuaValue left, LuaValue right) {
        return left instanceof LuaNumber && right instanceof LuaNumber
                ? LuaValue.valueOf(calculate(opcode, toDouble(left), toDouble(right)))
                : calculateWithOthers(opcode, left, right);
    }

    private static double calculate(int opcode, double x, double y) {
        return switch (opcode) {
            case Lua.OP_ADD -> x + y;
            case Lua.OP_SUB -> x - y;
            case Lua.OP_MUL -> x * y;
            case Lua.OP_DIV -> x / y;
            case Lua.OP_MOD -> modulo(x, y);
            default -> Math.pow(x, y);
        };
    }

    static LuaValue negate(LuaValue value) {
        LuaValue number = NumberText.coerce(value);
        return number.isnil()
                ? metamethod(LuaValue.UNM, value, value).call(value)
                : LuaValue.valueOf(-toDouble(number));
    }

    static boolean compare(int opcode, LuaValue left, LuaValue right) {
        return switch (opcode) {
            case Lua.OP_EQ -> left.eq_b(right);
            case Lua.OP_LT -> isLess(left, right);
            default -> isAtMost(left, right);
        };
    }

    static boolean isLess(LuaValue left, LuaValue right) {
        if (left instanceof LuaNumber && right instanceof LuaNumber) {
            return toDouble(left) < toDouble(right);
        }
        return (left instanceof LuaString one && right instanceof LuaString other)
                ? Strings.compare(one, other) < 0
                : left.lt_b(right);
    }

    private static boolean isAtMost(LuaValue left, LuaValue right) {
        if (left instanceof LuaNumber && right instanceof LuaNumber) {
            return toDouble(left) <= toDouble(right);
        }
        return (left instanceof LuaString one && right instanceof LuaString other)
                ? Strings.compare(one, other) <= 0
                : left.lteq_b(right);
    }

    LuaValue index(LuaValue container, LuaValue key) {
        if (container instanceof ScriptTable table) {
            LuaValue value = table.rawget(key);
            return value instanceof LuaNil && table.getmetatable() != null ? table.get(key) : value;
        }
        return container instanceof LuaString ? stringMethods.rawget(key) : container.get(key);
    }

    /** Joins the registers from the right. They are temporary, so each partial result replaces its first operand. */
    LuaValue concatenate(LuaValue[] registers, int first, int last) {
        int right = last;
        while (right > first) {
            int left = right - 1;
            if (isText(registers[left]) && isText(registers[right])) {
                while (left > first && isText(registers[left - 1])) {
                    left--;
                }
                registers[left] = join(registers, left, right);
            } else {
                registers[left] = metamethod(LuaValue.CONCAT, registers[left], registers[right])
                        .call(registers[left], registers[right]);
            }
            // An error message blames the last operand that is no text, which must not be one that is done with.
            Arrays.fill(registers, left + 1, right + 1, LuaValue.EMPTYSTRING);
            right = left;
        }
        return registers[first];
    }

    private LuaString join(LuaValue[] registers, int first, int last) {
        long length = 0;
        for (int i = first; i <= last; i++) {
            LuaString text = requireNonNull(Strings.coerce(registers[i]));
            registers[i] = text;
            length += text.m_length;
        }
        meter.charge(Meter.SLOT_BYTES + length);
        meter.step();
        byte[] bytes = new byte[(int) length];
        int at = 0;
        for (int i = first; i <= last; i++) {
            LuaString text = (LuaString) registers[i];
            text.copyInto(0, bytes, at, text.m_length);
            at += text.m_length;
        }
        return LuaString.valueUsing(bytes);
    }

    private static boolean isText(LuaValue value) {
        return value instanceof LuaString || value instanceof LuaNumber;
    }

    private static LuaValue calculateWithOthers(int opcode, LuaValue left, LuaValue right) {
        LuaValue x = NumberText.coerce(left);
        LuaValue y = NumberText.coerce(right);
        if (!x.isnil() && !y.isnil()) {
            return calculate(opcode, x, y);
        }
        LuaString event = switch (opcode) {
            case Lua.OP_ADD -> LuaValue.ADD;
            case Lua.OP_SUB -> LuaValue.SUB;
            case Lua.OP_MUL -> LuaValue.MUL;
            case Lua.OP_DIV -> LuaValue.DIV;
            case Lua.OP_MOD -> LuaValue.MOD;
            default -> LuaValue.POW;
        };
        return metamethod(event, left, right).call(left, right);
    }

    /** If there is none, {@link RuntimeErrors} words the error, as it can name the variable. */
    private static LuaValue metamethod(LuaString event, LuaValue left, LuaValue right) {
        LuaValue method = left.metatag(event).isnil() ? right.metatag(event) : left.metatag(event);
        if (method.isnil()) {
            throw new LuaError("no " + event);
        }
        return method;
    }
}

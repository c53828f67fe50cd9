package dev.ebb.scripting.vm;

import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lists of arguments and results. Each is a copy, as the registers that it came from will be written again. */
final class ValueLists {
    private ValueLists() {}

    static Varargs copyOf(LuaValue[] source, int from, int count) {
        return switch (count) {
            case 0 -> LuaValue.NONE;
            case 1 -> source[from];
            case 2 -> LuaValue.varargsOf(source[from], source[from + 1]);
            default -> LuaValue.varargsOf(toArray(source, from, count, LuaValue.NONE));
        };
    }

    /** The result is flat. In a chain of lists, reaching a value would cost more with each link. */
    static Varargs join(LuaValue[] source, int from, int count, Varargs rest) {
        return count == 0 ? rest : LuaValue.varargsOf(toArray(source, from, count, rest));
    }

    static LuaValue[] toArray(Varargs values) {
        return toArray(LuaValue.NOVALS, 0, 0, values);
    }

    static LuaValue[] toArray(LuaValue[] source, int from, int count, Varargs rest) {
        LuaValue[] values = new LuaValue[count + rest.narg()];
        System.arraycopy(source, from, values, 0, count);
        for (int i = count; i < values.length; i++) {
            values[i] = rest.arg(i - count + 1);
        }
        return values;
    }
}

package dev.ebb.scripting.vm;

import org.luaj.vm2.LuaNil;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/**
 * What a built-in function was called with, counted from 1, and checked in Lua 5.1's words. It is a view of the caller's
 * registers, and good only until the function returns.
 */
public final class LuaArguments {
    private final String function;
    private final LuaValue[] registers;
    private final int first;
    private final int count;

    LuaArguments(String function, LuaValue[] registers, int first, int count) {
        this.function = function;
        this.registers = registers;
        this.first = first;
        this.count = count;
    }

    public int count() {
        return count;
    }

    /** Nil past the last. */
    public LuaValue get(int index) {
        return index <= count ? registers[first + index - 1] : LuaValue.NIL;
    }

    public boolean has(int index) {
        return !(get(index) instanceof LuaNil);
    }

    public Varargs from(int index) {
        return ValueLists.copyOf(registers, first + index - 1, Math.max(0, count - index + 1));
    }

    public LuaValue any(int index) {
        if (index > count()) {
            throw bad(index, "value expected");
        }
        return get(index);
    }

    public LuaString string(int index) {
        LuaString string = Strings.coerce(get(index));
        if (string == null) {
            throw expected(index, "string");
        }
        return string;
    }

    public String text(int index) {
        return Strings.text(string(index));
    }

    public double number(int index) {
        LuaValue number = NumberText.coerce(get(index));
        if (!(number instanceof LuaNumber)) {
            throw expected(index, "number");
        }
        return Operators.toDouble(number);
    }

    /** Without its fraction, and at most as large as an int. */
    public int integer(int index) {
        return (int) number(index);
    }

    public int integer(int index, int fallback) {
        return has(index) ? integer(index) : fallback;
    }

    public LuaTable table(int index) {
        if (get(index) instanceof LuaTable table) {
            return table;
        }
        throw expected(index, "table");
    }

    public LuaValue callback(int index) {
        if (!get(index).isfunction()) {
            throw expected(index, "function");
        }
        return get(index);
    }

    public ScriptError bad(int index, String why) {
        return ScriptError.of("bad argument #" + index + " to '" + function + "' (" + why + ")");
    }

    private ScriptError expected(int index, String type) {
        return bad(
                index,
                type + " expected, got "
                        + (index > count() ? "no value" : get(index).typename()));
    }
}

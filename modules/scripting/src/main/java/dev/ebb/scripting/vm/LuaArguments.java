package dev.ebb.scripting.vm;

import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** What a built-in function was called with, counted from 1, and checked in Lua 5.1's words. */
public record LuaArguments(String function, Varargs values) {
    public int count() {
        return values.narg();
    }

    /** Nil past the last. */
    public LuaValue get(int index) {
        return values.arg(index);
    }

    public boolean has(int index) {
        return !get(index).isnil();
    }

    public Varargs from(int index) {
        return values.subargs(index);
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
        if (number.isnil()) {
            throw expected(index, "number");
        }
        return number.todouble();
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

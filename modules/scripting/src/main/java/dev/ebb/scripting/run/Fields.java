package dev.ebb.scripting.run;

import dev.ebb.scripting.vm.ScriptTable;
import dev.ebb.scripting.vm.Strings;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** The fields by which a table stands for a reply that Lua has no type for. */
final class Fields {
    static final LuaString OK = Strings.of("ok");
    static final LuaString ERR = Strings.of("err");
    static final LuaString DOUBLE = Strings.of("double");
    static final LuaString BIG_NUMBER = Strings.of("big_number");
    static final LuaString VERBATIM = Strings.of("verbatim_string");
    static final LuaString FORMAT = Strings.of("format");
    static final LuaString STRING = Strings.of("string");
    static final LuaString MAP = Strings.of("map");
    static final LuaString SET = Strings.of("set");

    private Fields() {}

    static LuaTable table(LuaString field, LuaValue value) {
        LuaTable table = new ScriptTable(0, 1);
        table.rawset(field, value);
        return table;
    }
}

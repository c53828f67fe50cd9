package dev.ebb.scripting.vm;

import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.lib.TwoArgFunction;

/** A table that scripts share, and so can only read. */
public final class ReadOnlyTable extends LuaTable {
    /** Sets a field, as only Java can. */
    public ReadOnlyTable define(LuaString name, LuaValue value) {
        super.rawset(name, value);
        return this;
    }

    public ReadOnlyTable define(String name, LuaValue value) {
        return define(Strings.of(name), value);
    }

    public ReadOnlyTable defineAll(LuaTable fields) {
        for (LuaValue name : fields.keys()) {
            define(name.checkstring(), fields.rawget(name));
        }
        return this;
    }

    /** Makes it an error to read a field that is not there. */
    public ReadOnlyTable strict() {
        LuaValue complain = new TwoArgFunction() {
            @Override
            public LuaValue call(LuaValue table, LuaValue name) {
                throw ScriptError.of("Script attempted to access nonexistent global variable '" + name + "'");
            }
        };
        super.setmetatable(new ReadOnlyTable().define(INDEX, complain));
        return this;
    }

    @Override
    public void set(int key, LuaValue value) {
        throw refusal();
    }

    @Override
    public void set(LuaValue key, LuaValue value) {
        throw refusal();
    }

    @Override
    public void rawset(int key, LuaValue value) {
        throw refusal();
    }

    @Override
    public void rawset(LuaValue key, LuaValue value) {
        throw refusal();
    }

    @Override
    public LuaValue setmetatable(LuaValue metatable) {
        throw refusal();
    }

    private static ScriptError refusal() {
        return ScriptError.of("Attempt to modify a readonly table");
    }
}

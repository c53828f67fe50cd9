package dev.ebb.scripting.vm;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.TwoArgFunction;

/**
 * A table that scripts share, and so can only read.
 *
 * <p>Every use of a global or of a library's function looks up a name in one, and every script gets its {@code KEYS} and
 * {@code ARGV} by one. So the values are in an index for strings alone, which is quicker than LuaJ's table. That keeps
 * only the names, for traversals.
 */
public final class ReadOnlyTable extends ScriptTable {
    private static final int BUCKETS = 64;

    private static final class Field {
        final LuaString name;
        final @Nullable Field next;
        LuaValue value;

        Field(LuaString name, LuaValue value, @Nullable Field next) {
            this.name = name;
            this.value = value;
            this.next = next;
        }
    }

    private final @Nullable Field[] buckets = new Field[BUCKETS];

    /** Sets a field, as only Java can. */
    public ReadOnlyTable define(LuaString name, LuaValue value) {
        Field field = find(name);
        if (field == null) {
            super.rawset(name, TRUE);
            buckets[bucketOf(name)] = new Field(name, value, buckets[bucketOf(name)]);
        } else {
            field.value = value;
        }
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
    public LuaValue rawget(LuaValue key) {
        Field field = key instanceof LuaString name ? find(name) : null;
        return field == null ? NIL : field.value;
    }

    @Override
    public Varargs next(LuaValue key) {
        LuaValue name = super.next(key).arg1();
        return name.isnil() ? NIL : varargsOf(name, rawget(name));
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
    public LuaValue setmetatable(@Nullable LuaValue metatable) {
        throw refusal();
    }

    private @Nullable Field find(LuaString name) {
        Field field = buckets[bucketOf(name)];
        while (field != null && !field.name.raweq(name)) {
            field = field.next;
        }
        return field;
    }

    private static int bucketOf(LuaString name) {
        return name.hashCode() & (BUCKETS - 1);
    }

    static ScriptError refusal() {
        return ScriptError.of("Attempt to modify a readonly table");
    }
}

package dev.ebb.scripting.vm;

import org.luaj.vm2.LuaValue;

/** Puts together a table of built-in functions. */
public final class Builtins {
    private final Meter meter;
    private final ReadOnlyTable table = new ReadOnlyTable();

    public Builtins(Meter meter) {
        this.meter = meter;
    }

    public Builtins add(String name, Builtin.Body body) {
        table.define(name, new Builtin(meter, name, LuaValue.NONE, body));
        return this;
    }

    public ReadOnlyTable table() {
        return table;
    }
}

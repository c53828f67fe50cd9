package dev.ebb.scripting.vm;

import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.VarArgFunction;

/** A function written in Java. */
public final class Builtin extends VarArgFunction {
    /** What the function does. */
    public interface Body {
        Varargs run(LuaArguments arguments);
    }

    private final Meter meter;
    private final Body body;
    private final Varargs kept;

    /** @param kept the values that the body refers to, which count as the script's memory */
    public Builtin(Meter meter, String name, Varargs kept, Body body) {
        this.meter = meter;
        this.name = name;
        this.kept = kept;
        this.body = body;
    }

    @Override
    public Varargs invoke(Varargs values) {
        meter.pin(values);
        try {
            return run(ValueLists.toArray(values), 0, values.narg());
        } finally {
            meter.unpin();
        }
    }

    /** Takes its arguments from part of an array, such as the caller's registers. */
    Varargs run(LuaValue[] values, int from, int count) {
        meter.step();
        for (int i = from; i < from + count; i++) {
            meter.read(values[i]);
        }
        long held = meter.held();
        Varargs results;
        try {
            results = body.run(new LuaArguments(name, values, from, count));
        } finally {
            meter.releaseTo(held);
        }
        meter.charge((long) Meter.SLOT_BYTES * results.narg() + Meter.textBytes(results.arg1()));
        return results;
    }

    Varargs kept() {
        return kept;
    }
}

package dev.ebb.scripting.vm;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** A variable that closures share. It stays in its frame's register until its scope ends, and then moves in here. */
final class Upvalue {
    private final int register;
    private final boolean holdsGlobals;
    private @Nullable Frame frame;
    private LuaValue value;

    Upvalue(Frame frame, int register) {
        this.frame = frame;
        this.register = register;
        holdsGlobals = false;
        value = LuaValue.NIL;
    }

    /** A chunk's {@code _ENV}. It lasts from one run of a script to the next, so the script must not assign it. */
    Upvalue(LuaTable globals) {
        register = 0;
        holdsGlobals = true;
        value = globals;
    }

    LuaValue get() {
        return frame == null ? value : frame.get(register);
    }

    void set(LuaValue assigned) {
        if (holdsGlobals) {
            throw ReadOnlyTable.refusal();
        }
        if (frame == null) {
            value = assigned;
        } else {
            frame.set(register, assigned);
        }
    }

    void replaceGlobals(LuaTable globals) {
        value = globals;
    }

    void close() {
        value = get();
        frame = null;
    }
}

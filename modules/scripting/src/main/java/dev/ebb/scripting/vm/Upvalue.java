package dev.ebb.scripting.vm;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaValue;

/** A variable that closures share. It stays in its frame's register until its scope ends, and then moves in here. */
final class Upvalue {
    private final int register;
    private @Nullable Frame frame;
    private LuaValue value;

    Upvalue(Frame frame, int register) {
        this.frame = frame;
        this.register = register;
        value = LuaValue.NIL;
    }

    Upvalue(LuaValue value) {
        this.value = value;
        register = 0;
    }

    LuaValue get() {
        return frame == null ? value : frame.get(register);
    }

    void set(LuaValue assigned) {
        if (frame == null) {
            value = assigned;
        } else {
            frame.set(register, assigned);
        }
    }

    void close() {
        value = get();
        frame = null;
    }
}

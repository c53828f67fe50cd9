package dev.ebb.scripting.vm;

import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaValue;

/** An error that Lua code can catch. */
public final class ScriptError extends LuaError {
    private final transient LuaValue value;
    private final boolean wantsPosition;

    private ScriptError(LuaValue value, boolean wantsPosition) {
        super("");
        this.value = value;
        this.wantsPosition = wantsPosition;
    }

    /** A message, which will get the line of the calling code in front. */
    public static ScriptError of(String message) {
        return new ScriptError(Strings.of(message), true);
    }

    /** Any value, which arrives as it is. */
    public static ScriptError raising(LuaValue value) {
        return new ScriptError(value, false);
    }

    /** An error reply, which starts with its code. */
    public static ScriptError refusal(String reply) {
        ScriptTable error = new ScriptTable();
        error.rawset(Strings.of("err"), Strings.of(reply));
        return raising(error);
    }

    LuaValue valueAt(String position) {
        return wantsPosition ? Strings.of(position + Strings.text(value.checkstring())) : value;
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}

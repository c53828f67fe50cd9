package dev.ebb.scripting.vm;

import org.luaj.vm2.LuaValue;

/** How a piece of Lua ended, if not by returning. */
public final class Failure extends Exception {
    private final transient LuaValue value;
    private final String site;

    Failure(LuaValue value, String site) {
        super(null, null, false, false);
        this.value = value;
        this.site = site;
    }

    /** What was thrown. */
    public LuaValue value() {
        return value;
    }

    /** As {@code @user_script:3}, or empty if no Lua code was running. */
    public String site() {
        return site;
    }
}

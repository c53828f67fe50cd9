package dev.ebb.scripting.run;

import dev.ebb.commands.Call;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.resp.Request;
import org.luaj.vm2.LuaValue;

/** One run of a script. */
public final class Run {
    final Call call;
    final boolean isReadOnly;
    /** Whether memory was full at the start, and the script made no promise to cope. */
    final boolean lacksMemory;

    boolean hasWritten;
    /** The error of its latest failed command, which INFO has counted already. */
    LuaValue lastError = LuaValue.NONE;

    private final Script script;

    Run(Call call, Script script, boolean isOutOfMemory) {
        this.call = call;
        this.script = script;
        isReadOnly = call.command().has(Flag.READONLY) || script.has(ScriptFlag.NO_WRITES);
        lacksMemory = isOutOfMemory && !script.has(ScriptFlag.ALLOW_OOM);
    }

    public Script script() {
        return script;
    }

    public Request request() {
        return call.request();
    }
}

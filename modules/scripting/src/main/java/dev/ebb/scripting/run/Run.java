package dev.ebb.scripting.run;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Origin;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.resp.Request;
import org.luaj.vm2.LuaValue;

/** One run of a script. */
public final class Run {
    final Call call;

    boolean hasWritten;
    /** The error of its latest failed command, which INFO has counted already. */
    LuaValue lastError = LuaValue.NONE;

    private final Script script;

    private final Origin originBeforeWrite;

    Run(Call call, Script script) {
        this.call = call;
        this.script = script;
        boolean isReadOnlyCall = call.command().has(Flag.READONLY);
        if (call.keyspace().rules().isApplying()) {
            originBeforeWrite = Origin.REPLAYED_SCRIPT;
        } else if (isReadOnlyCall && script.flags() != null && !script.has(ScriptFlag.NO_WRITES)) {
            throw Errors.of("Can not execute a script with write flag using *_ro command.");
        } else if (isReadOnlyCall || script.has(ScriptFlag.NO_WRITES)) {
            originBeforeWrite = Origin.READ_ONLY_SCRIPT;
        } else {
            originBeforeWrite = script.has(ScriptFlag.ALLOW_OOM) ? Origin.SCRIPT_ALLOWING_OOM : Origin.SCRIPT;
        }
    }

    /** How its next command is to be admitted. */
    Origin origin() {
        return hasWritten && originBeforeWrite != Origin.REPLAYED_SCRIPT
                ? Origin.SCRIPT_AFTER_WRITE
                : originBeforeWrite;
    }

    public Script script() {
        return script;
    }

    public Request request() {
        return call.request();
    }
}

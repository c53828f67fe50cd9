package dev.ebb.scripting.run;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Origin;
import dev.ebb.commands.Router;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.resp.Request;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaValue;

/** One run of a script. */
public final class Run {
    final Call call;

    boolean hasWritten;
    /** The error of its latest failed command, which INFO has counted already. */
    LuaValue lastError = LuaValue.NONE;

    private final Script script;

    private final Origin originBeforeWrite;

    /** Set on a shard, for a script that has to keep to one slot. */
    private final @Nullable Router router;

    /** The slot of its declared keys, or else of the first key that it has used. It is negative until there is one. */
    private int slot;

    /** @param shardRouter null unless this server is a shard */
    Run(Call call, Script script, @Nullable Router shardRouter) {
        this.call = call;
        this.script = script;
        if (call.obeysClusterMode() && script.has(ScriptFlag.NO_CLUSTER)) {
            throw Errors.of("Can not run script on cluster, 'no-cluster' flag is set.");
        }
        // As in Redis, a script with no shebang may use any slot of its shard.
        boolean keepsToOneSlot =
                call.obeysClusterMode() && script.flags() != null && !script.has(ScriptFlag.ALLOW_CROSS_SLOT_KEYS);
        router = keepsToOneSlot ? shardRouter : null;
        slot = router == null ? -1 : router.slotOf(call.command(), call.request());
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

    /** Notes the slot of a command that has been admitted, and returns false if the script may not go there. */
    boolean entersSlotOf(Command command, Request request) {
        int next = router == null ? -1 : router.slotOf(command, request);
        if (slot < 0) {
            slot = next;
        }
        return next < 0 || next == slot;
    }

    public Script script() {
        return script;
    }

    public Request request() {
        return call.request();
    }
}

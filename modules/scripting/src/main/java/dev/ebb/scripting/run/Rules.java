package dev.ebb.scripting.run;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Dispatcher;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Restrictions.Kind;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.keyspace.ExpiryPermissions;
import dev.ebb.resp.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a script may do. One with flags is judged by them before it starts, and one without by each command. Once it has
 * written, the server's state stops it no more, as half a script would be worse.
 */
final class Rules {
    private static final List<Kind> AGAINST_WRITES = List.of(Kind.READ_ONLY, Kind.DISK_FAILURE, Kind.FEW_REPLICAS);

    private final Dispatcher dispatcher;
    private final ExpiryPermissions history;

    Rules(Dispatcher dispatcher, ExpiryPermissions history) {
        this.dispatcher = dispatcher;
        this.history = history;
    }

    Run admit(Call call, Script script) {
        Run run = new Run(call, script, dispatcher.isOutOfMemory());
        String refusal = history.isApplying() ? null : startRefusal(run);
        if (refusal != null) {
            throw new CommandException(refusal);
        }
        return run;
    }

    /** The error for one of the script's commands, or null. */
    @Nullable
    String refusal(Run run, Command command, Request request) {
        if (!command.accepts(request.size())) {
            return "ERR Wrong number of args calling Redis command from script";
        }
        if (command.has(Flag.NOSCRIPT)) {
            return "ERR This Redis command is not allowed from script";
        }
        if (history.isApplying()) {
            return null;
        }
        if (!command.has(Flag.STALE) && dispatcher.restrictions().error(Kind.STALE) != null) {
            return "ERR Can not execute the command on a stale replica";
        }
        String denial = dispatcher.admissionRefusal(run.call.session(), command, request);
        if (denial != null) {
            return "ERR ACL failure in script: " + denial.substring(denial.indexOf(' ') + 1);
        }
        if (run.isReadOnly && (command.has(Flag.WRITE) || command.has(Flag.MAY_REPLICATE))) {
            return "ERR Write commands are not allowed from read-only scripts.";
        }
        return command.has(Flag.WRITE) && !run.hasWritten
                ? writeRefusal(run.lacksMemory && command.has(Flag.DENYOOM))
                : null;
    }

    private @Nullable String startRefusal(Run run) {
        Script script = run.script();
        if (script.flags() != null && !script.has(ScriptFlag.NO_WRITES)) {
            String refusal = run.isReadOnly
                    ? "ERR Can not execute a script with write flag using *_ro command."
                    : writeRefusal(run.lacksMemory);
            if (refusal != null) {
                return refusal;
            }
        }
        return script.has(ScriptFlag.ALLOW_STALE)
                ? null
                : dispatcher.restrictions().error(Kind.STALE);
    }

    private @Nullable String writeRefusal(boolean lacksMemory) {
        for (int i = 0; i < AGAINST_WRITES.size(); i++) {
            String error = dispatcher.restrictions().error(AGAINST_WRITES.get(i));
            if (error != null) {
                return error;
            }
        }
        return lacksMemory ? Errors.OUT_OF_MEMORY : null;
    }
}

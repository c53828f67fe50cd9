package dev.ebb.scripting;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.scripting.eval.EvalCommands;
import dev.ebb.scripting.eval.ScriptCache;
import dev.ebb.scripting.functions.FunctionCommands;
import dev.ebb.scripting.functions.Registry;
import dev.ebb.scripting.run.CommandAccess;
import dev.ebb.scripting.run.Interpreter;
import dev.ebb.scripting.run.Watchdog;
import org.jspecify.annotations.Nullable;

/** Adds scripts and functions to a table of commands. Lua itself is loaded by the first of them. */
public final class Scripting {
    private static final long MEBIBYTE = 1 << 20;

    private final CommandAccess commands;
    private final Keyspace keyspace;
    private final Watchdog watchdog;
    private final Directive<Long> memoryLimit;
    private @Nullable Interpreter interpreter;

    /** @param whileBusy serves other clients from inside a script that has passed {@code busy-reply-threshold} */
    public Scripting(
            CommandAccess commands,
            ScriptCache cache,
            Runnable whileBusy,
            Directives directives,
            Statistics statistics) {
        this.commands = commands;
        keyspace = commands.executor().keyspace();
        watchdog = new Watchdog(keyspace.clock(), keyspace.rules(), commands.restrictions(), whileBusy, directives);
        memoryLimit = directives.declare(
                "lua-memory-limit",
                Syntaxes.size(MEBIBYTE, 1024 * MEBIBYTE),
                64 * MEBIBYTE,
                "The most Java heap that a running script may hold. One that needs more fails.");
        Registry registry = new Registry(this::interpreter, statistics);
        keyspace.libraries().holdIn(registry);
        commands.table().add(Group.SCRIPTING, new EvalCommands(this::interpreter, cache, watchdog).all());
        commands.table().add(Group.SCRIPTING, new FunctionCommands(this::interpreter, registry, watchdog).all());
    }

    private Interpreter interpreter() {
        if (interpreter == null) {
            interpreter = new Interpreter(commands, watchdog, this::memoryLimit);
        }
        return interpreter;
    }

    /** Replay ignores {@code lua-memory-limit}: the server that wrote the stream may have had a higher one. */
    private long memoryLimit() {
        return keyspace.rules().isApplying() ? 1024 * MEBIBYTE : memoryLimit.get();
    }
}

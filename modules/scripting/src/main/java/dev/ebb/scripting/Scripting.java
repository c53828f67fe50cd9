package dev.ebb.scripting;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.engine.Engine;
import dev.ebb.scripting.eval.EvalCommands;
import dev.ebb.scripting.eval.ScriptCache;
import dev.ebb.scripting.functions.FunctionCommands;
import dev.ebb.scripting.functions.Registry;
import dev.ebb.scripting.run.Interpreter;
import dev.ebb.scripting.run.Watchdog;
import org.jspecify.annotations.Nullable;

/** Adds scripts and functions to an engine. Lua itself is loaded by the first of them. */
public final class Scripting {
    private static final long MEBIBYTE = 1 << 20;

    private final Engine engine;
    private final Watchdog watchdog;
    private final Directive<Long> memoryLimit;
    private @Nullable Interpreter interpreter;

    public Scripting(Engine engine, Directives directives, Statistics statistics) {
        this.engine = engine;
        watchdog = new Watchdog(engine, directives);
        memoryLimit = directives.declare(
                "lua-memory-limit",
                Syntaxes.size(MEBIBYTE, 1024 * MEBIBYTE),
                64 * MEBIBYTE,
                "The most Java heap that a running script may hold. One that needs more fails.");
        ScriptCache cache = new ScriptCache(directives, statistics);
        Registry registry = new Registry(this::interpreter, statistics);
        engine.keyspace().libraries().holdIn(registry);
        engine.table().add(Group.SCRIPTING, new EvalCommands(this::interpreter, cache, watchdog).all());
        engine.table().add(Group.SCRIPTING, new FunctionCommands(this::interpreter, registry, watchdog).all());
    }

    /** Sets what serves other clients from inside a script that has passed {@code busy-reply-threshold}. */
    public void whileBusy(Runnable serving) {
        watchdog.whileBusy(serving);
    }

    private Interpreter interpreter() {
        if (interpreter == null) {
            interpreter = new Interpreter(engine, watchdog, this::memoryLimit);
        }
        return interpreter;
    }

    /** History was made under its own limit. */
    private long memoryLimit() {
        return engine.keyspace().rules().isApplying() ? 1024 * MEBIBYTE : memoryLimit.get();
    }
}

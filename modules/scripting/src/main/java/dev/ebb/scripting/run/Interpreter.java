package dev.ebb.scripting.run;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Admission;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.scripting.codecs.BitFunctions;
import dev.ebb.scripting.codecs.Json;
import dev.ebb.scripting.codecs.MessagePackFunctions;
import dev.ebb.scripting.codecs.Struct;
import dev.ebb.scripting.stdlib.BaseFunctions;
import dev.ebb.scripting.stdlib.MathFunctions;
import dev.ebb.scripting.stdlib.OsFunctions;
import dev.ebb.scripting.stdlib.StringFunctions;
import dev.ebb.scripting.stdlib.TableFunctions;
import dev.ebb.scripting.vm.Abort;
import dev.ebb.scripting.vm.Builtin;
import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.Closure;
import dev.ebb.scripting.vm.Failure;
import dev.ebb.scripting.vm.Machine;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptTable;
import dev.ebb.scripting.vm.Strings;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** One server's Lua, with all that scripts can see. */
public final class Interpreter {
    private static final LuaString KEYS = Strings.of("KEYS");
    private static final LuaString ARGV = Strings.of("ARGV");
    private static final int FIRST_KEY = 3;

    private final Admission admission;
    private final Watchdog watchdog;
    private final LongSupplier memoryLimit;
    private final Machine machine;
    private final RedisApi api;
    private final ReadOnlyTable scriptGlobals;
    private final ReadOnlyTable functionGlobals;

    public Interpreter(CommandAccess commands, Watchdog watchdog, LongSupplier memoryLimit) {
        admission = commands.admission();
        this.watchdog = watchdog;
        this.memoryLimit = memoryLimit;
        Keyspace keyspace = commands.executor().keyspace();
        machine = new Machine(watchdog::pulse);
        api = new RedisApi(commands, watchdog, machine);
        machine.stringMethods().defineAll(new StringFunctions(machine).table());
        ReadOnlyTable os = OsFunctions.table(meter(), keyspace.clock());
        scriptGlobals = newGlobals(keyspace.random().nextInt(), os);
        functionGlobals = newGlobals(keyspace.random().nextInt(), os);
    }

    /** How many keys a request for a script has. */
    public static int keyCount(Call call, String notANumber) {
        long count = call.integer(FIRST_KEY - 1, notANumber);
        if (count > call.size() - FIRST_KEY) {
            throw Errors.of("Number of keys can't be greater than number of args");
        }
        if (count < 0) {
            throw Errors.of("Number of keys can't be negative");
        }
        return (int) count;
    }

    private Meter meter() {
        return machine.meter();
    }

    public Script compile(String sha, Slice body, @Nullable Set<ScriptFlag> flags) {
        try {
            return new Script(Script.Kind.SCRIPT, sha, machine.compile(body, "@user_script", scriptGlobals), flags);
        } catch (Failure e) {
            throw Errors.of("Error compiling script (new function): " + text(e.value()));
        }
    }

    /** Runs a library's code, which sees little but the given function. What it registers will see everything. */
    public void loadLibrary(Slice body, Builtin.Body register) {
        ReadOnlyTable redis =
                new Builtins(meter()).add("register_function", register).table().defineAll(api.basics());
        ReadOnlyTable globals =
                new ReadOnlyTable().define("redis", redis.strict()).strict();
        Closure chunk;
        try {
            chunk = machine.compile(body, "@user_function", globals);
        } catch (Failure e) {
            throw Errors.of("Error compiling function: " + text(e.value()));
        }
        String failed = "ERR Error registering functions: ";
        watch(null, reply -> failed + reply, () -> {
            try {
                machine.attempt(chunk, LuaValue.NONE);
            } catch (Failure e) {
                throw new CommandException(failed + errorReply(e.value()));
            }
        });
        Machine.setGlobals(chunk, functionGlobals);
    }

    /** Runs a script for a client, and replies. */
    public void run(Call call, Script script, int keyCount) {
        Run run = new Run(call, script, admission.router());
        call.noEffect();
        api.begin(call.session());
        LuaTable keys = words(call, FIRST_KEY, FIRST_KEY + keyCount);
        LuaTable arguments = words(call, FIRST_KEY + keyCount, call.size());
        watch(run, reply -> reply + " script: " + script.name(), () -> {
            if (script.kind() == Script.Kind.FUNCTION) {
                reply(run, LuaValue.varargsOf(keys, arguments));
                return;
            }
            scriptGlobals.define(KEYS, keys).define(ARGV, arguments);
            try {
                reply(run, LuaValue.NONE);
            } finally {
                // Scripts can fill these with anything, which should not outlive them.
                scriptGlobals.define(KEYS, LuaValue.FALSE).define(ARGV, LuaValue.FALSE);
            }
        });
    }

    private void reply(Run run, Varargs arguments) {
        LuaValue outcome;
        try {
            meter().watch(
                            run.script().kind() == Script.Kind.FUNCTION
                                    ? arguments
                                    : LuaValue.varargsOf(scriptGlobals.rawget(KEYS), scriptGlobals.rawget(ARGV)));
            outcome = machine.attempt(run.script().code(), arguments).arg1();
            new LuaToReply(meter(), run.call.reply(), api.usesResp3()).write(outcome, 0);
        } catch (Failure e) {
            outcome = e.value();
            String site = e.site().isEmpty() ? "" : " script: " + run.script().name() + ", on " + e.site() + ".";
            run.call.fail(errorReply(outcome) + site);
        }
        if (outcome.istable() && outcome.raweq(run.lastError)) {
            run.call.relaysError();
        }
    }

    private void watch(@Nullable Run run, UnaryOperator<String> describeAbort, Runnable code) {
        machine.begin(memoryLimit.getAsLong());
        watchdog.begin(run);
        try {
            code.run();
        } catch (Abort e) {
            if (e.getCause() instanceof RuntimeException fault) {
                throw fault;
            }
            throw new CommandException(describeAbort.apply(String.valueOf(e.getMessage())));
        } catch (StackOverflowError e) {
            throw new CommandException(describeAbort.apply("ERR stack overflow"));
        } finally {
            watchdog.end();
            meter().watch(LuaValue.NONE);
        }
    }

    private ReadOnlyTable newGlobals(int seed, ReadOnlyTable os) {
        ReadOnlyTable globals = new ReadOnlyTable();
        return globals.defineAll(new BaseFunctions(machine, globals).table())
                .define("_G", globals)
                .define("string", machine.stringMethods())
                .define("table", new TableFunctions(machine).table())
                .define("math", new MathFunctions(meter(), seed).table())
                .define("os", os)
                .define("bit", BitFunctions.table(meter()))
                .define("cjson", new Json().table(meter()))
                .define("cmsgpack", MessagePackFunctions.table(meter()))
                .define("struct", Struct.table(meter()))
                .define("redis", api.table())
                .strict();
    }

    private static LuaTable words(Call call, int from, int to) {
        LuaTable table = new ScriptTable(to - from, 0);
        for (int i = from; i < to; i++) {
            table.rawset(i - from + 1, Strings.of(call.word(i)));
        }
        return table;
    }

    private static String errorReply(LuaValue error) {
        if (!error.istable()) {
            return "ERR " + text(error);
        }
        return error.rawget(Fields.ERR).isstring() ? text(error.rawget(Fields.ERR)) : "ERR unknown error";
    }

    private static String text(LuaValue value) {
        return Strings.view(BaseFunctions.plainText(value)).toString();
    }
}

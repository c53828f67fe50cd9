package dev.ebb.scripting.eval;

import static dev.ebb.commands.declaration.Flag.ALLOW_BUSY;
import static dev.ebb.commands.declaration.Flag.MAY_REPLICATE;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.resp.Request;
import dev.ebb.scripting.run.Interpreter;
import dev.ebb.scripting.run.Script;
import dev.ebb.scripting.run.ScriptFlag;
import dev.ebb.scripting.run.Sha1;
import dev.ebb.scripting.run.Shebang;
import dev.ebb.scripting.run.Watchdog;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** EVAL and its kin, and SCRIPT. */
public final class EvalCommands {
    private static final String WORDS = " numkeys [key ...] [arg ...]";
    private static final String FLAGS_OPTION = "flags=";

    private final Supplier<Interpreter> lua;
    private final ScriptCache cache;
    private final Watchdog watchdog;

    public EvalCommands(Supplier<Interpreter> lua, ScriptCache cache, Watchdog watchdog) {
        this.lua = lua;
        this.cache = cache;
        this.watchdog = watchdog;
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("EVAL script" + WORDS)
                        .summary("Runs a Lua script.")
                        .flags(NOSCRIPT, STALE, MAY_REPLICATE)
                        .keys(Keys.countedAt(2, RW, ACCESS, UPDATE))
                        .flagRule(EvalCommands::flagsOfSource)
                        .handler(this::eval),
                Command.of("EVAL_RO script" + WORDS)
                        .summary("Runs a Lua script that may only read.")
                        .flags(NOSCRIPT, STALE, READONLY)
                        .keys(Keys.countedAt(2, RO, ACCESS))
                        .flagRule(EvalCommands::flagsOfSource)
                        .handler(this::eval),
                Command.of("EVALSHA sha1" + WORDS)
                        .summary("Runs a cached Lua script.")
                        .flags(NOSCRIPT, STALE, MAY_REPLICATE)
                        .keys(Keys.countedAt(2, RW, ACCESS, UPDATE))
                        .flagRule(this::flagsOfCached)
                        .handler(this::evalSha),
                Command.of("EVALSHA_RO sha1" + WORDS)
                        .summary("Runs a cached Lua script that may only read.")
                        .flags(NOSCRIPT, STALE, READONLY)
                        .keys(Keys.countedAt(2, RO, ACCESS))
                        .flagRule(this::flagsOfCached)
                        .handler(this::evalSha),
                Command.of("SCRIPT|LOAD script")
                        .summary("Caches a script, and returns its SHA-1.")
                        .flags(NOSCRIPT, STALE)
                        .handler(this::load),
                Command.of("SCRIPT|EXISTS sha1 [sha1 ...]")
                        .summary("Tells which of the scripts are cached.")
                        .flags(NOSCRIPT)
                        .handler(this::exists),
                Command.of("SCRIPT|FLUSH [ASYNC | SYNC]")
                        .summary("Empties the cache of scripts.")
                        .flags(NOSCRIPT)
                        .handler(this::flush),
                Command.of("SCRIPT|KILL")
                        .summary("Stops the running script, unless it has written.")
                        .flags(NOSCRIPT, ALLOW_BUSY, UNGATED)
                        .handler(call -> watchdog.kill(call, Script.Kind.SCRIPT)));
    }

    private static Set<Flag> flagsOfSource(Set<Flag> declared, Request request) {
        return flagsOf(declared, request.get(1));
    }

    private static Set<Flag> flagsOf(Set<Flag> declared, Slice source) {
        try {
            return ScriptFlag.commandFlags(declared, Shebang.starts(source) ? flagsIn(shebangOf(source)) : null);
        } catch (CommandException malformed) {
            // The handler will report it.
            return declared;
        }
    }

    private Set<Flag> flagsOfCached(Set<Flag> declared, Request request) {
        if (request.get(1).length() != Sha1.HEX_DIGITS) {
            return declared;
        }
        Script script = cache.find(request.get(1));
        if (script != null) {
            return ScriptFlag.commandFlags(declared, script.flags());
        }
        Slice source = cache.findElsewhere(request.get(1).keyword());
        return source == null ? declared : flagsOf(declared, source);
    }

    private void eval(Call call) {
        int keyCount = Interpreter.keyCount(call, Errors.NOT_INTEGER);
        lua.get().run(call, cached(call.word(1)), keyCount);
    }

    private void evalSha(Call call) {
        int keyCount = call.word(1).length() == Sha1.HEX_DIGITS ? Interpreter.keyCount(call, Errors.NOT_INTEGER) : 0;
        Script script = cache.find(call.word(1));
        if (script == null) {
            Slice source = cache.findElsewhere(call.keyword(1));
            if (source == null) {
                throw new CommandException("NOSCRIPT No matching script. Please use EVAL.");
            }
            script = cached(source);
        }
        lua.get().run(call, script, keyCount);
    }

    private void load(Call call) {
        String sha = cached(call.word(2)).name();
        cache.keep(sha);
        call.reply().bulk(sha);
    }

    private void exists(Call call) {
        call.reply().array(call.size() - 2L);
        call.wordsFrom(2).stream()
                .map(Slice::keyword)
                .forEach(sha -> call.reply().flag(cache.find(sha) != null || cache.findElsewhere(sha) != null));
    }

    private void flush(Call call) {
        if (call.size() > 3 || (call.size() == 3 && !call.is(2, "sync") && !call.is(2, "async"))) {
            throw Errors.of("SCRIPT FLUSH only support SYNC|ASYNC option");
        }
        cache.clear();
        call.reply().ok();
    }

    private Script cached(Slice source) {
        String sha = Sha1.hex(source);
        Script script = cache.find(sha);
        if (script == null) {
            script = compile(sha, source);
            cache.add(script, source);
        }
        return script;
    }

    private Script compile(String sha, Slice source) {
        if (!Shebang.starts(source)) {
            return lua.get().compile(sha, source, null);
        }
        Shebang shebang = shebangOf(source);
        return lua.get().compile(sha, shebang.body(), flagsIn(shebang));
    }

    private static Shebang shebangOf(Slice source) {
        return Shebang.of(source, "Invalid script shebang");
    }

    private static Set<ScriptFlag> flagsIn(Shebang shebang) {
        if (!shebang.engine().equals("lua")) {
            throw Errors.of("Unexpected engine in script shebang: #!" + shebang.engine());
        }
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (String option : shebang.options()) {
            if (!option.startsWith(FLAGS_OPTION)) {
                throw Errors.of("Unknown lua shebang option: " + option);
            }
            String names = option.substring(FLAGS_OPTION.length());
            for (String name : names.isEmpty() ? new String[0] : names.split(",", -1)) {
                flags.add(ScriptFlag.named(name)
                        .orElseThrow(() -> Errors.of("Unexpected flag in script shebang: " + name)));
            }
        }
        return flags;
    }
}

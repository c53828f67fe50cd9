package dev.ebb.scripting.functions;

import static dev.ebb.commands.declaration.Flag.ALLOW_BUSY;
import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.MAY_REPLICATE;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.rdb.LibraryFormat;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import dev.ebb.scripting.run.Interpreter;
import dev.ebb.scripting.run.Run;
import dev.ebb.scripting.run.Script;
import dev.ebb.scripting.run.ScriptFlag;
import dev.ebb.scripting.run.Watchdog;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** FCALL and FUNCTION. */
public final class FunctionCommands {
    private static final String ENGINE = "LUA";

    private final Supplier<Interpreter> lua;
    private final Registry registry;
    private final Watchdog watchdog;

    public FunctionCommands(Supplier<Interpreter> lua, Registry registry, Watchdog watchdog) {
        this.lua = lua;
        this.registry = registry;
        this.watchdog = watchdog;
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("FCALL function numkeys [key ...] [arg ...]")
                        .summary("Runs a function.")
                        .flags(NOSCRIPT, STALE, MAY_REPLICATE)
                        .keys(Keys.countedAt(2, RW, ACCESS, UPDATE))
                        .flagRule(this::flagsOfFunction)
                        .handler(this::fcall),
                Command.of("FCALL_RO function numkeys [key ...] [arg ...]")
                        .summary("Runs a function that has the no-writes flag.")
                        .flags(NOSCRIPT, STALE, READONLY)
                        .keys(Keys.countedAt(2, RO, ACCESS))
                        .flagRule(this::flagsOfFunction)
                        .handler(this::fcall),
                Command.of("FUNCTION|LOAD [REPLACE] code")
                        .summary("Adds a library, and returns its name.")
                        .flags(WRITE, DENYOOM, NOSCRIPT)
                        .handler(changing(this::load)),
                Command.of("FUNCTION|DELETE library")
                        .summary("Deletes a library and its functions.")
                        .flags(WRITE, NOSCRIPT)
                        .handler(changing(this::delete)),
                Command.of("FUNCTION|FLUSH [ASYNC | SYNC]")
                        .summary("Deletes every library.")
                        .flags(WRITE, NOSCRIPT)
                        .handler(changing(this::flush)),
                Command.of("FUNCTION|LIST [LIBRARYNAME pattern] [WITHCODE]")
                        .summary("Describes the libraries.")
                        .flags(NOSCRIPT)
                        .handler(this::list),
                Command.of("FUNCTION|DUMP")
                        .summary("Returns every library as one payload.")
                        .flags(NOSCRIPT)
                        .handler(call -> call.reply().bulk(LibraryFormat.dump(registry.sources()))),
                Command.of("FUNCTION|RESTORE payload [FLUSH | APPEND | REPLACE]")
                        .summary("Adds the libraries of a payload.")
                        .flags(WRITE, DENYOOM, NOSCRIPT)
                        .handler(changing(this::restore)),
                Command.of("FUNCTION|STATS")
                        .summary("Describes the running function, and counts the others.")
                        .flags(NOSCRIPT, ALLOW_BUSY, UNGATED)
                        .handler(this::stats),
                Command.of("FUNCTION|KILL")
                        .summary("Stops the running function, unless it has written.")
                        .flags(NOSCRIPT, ALLOW_BUSY, UNGATED)
                        .handler(call -> watchdog.kill(call, Script.Kind.FUNCTION)));
    }

    private static Consumer<Call> changing(Consumer<Call> handler) {
        return handler.andThen(call -> call.keyspace().libraries().noteChange());
    }

    private Set<Flag> flagsOfFunction(Set<Flag> declared, Request request) {
        Script function = registry.find(request.get(1).keyword());
        return function == null ? declared : ScriptFlag.commandFlags(declared, function.flags());
    }

    private void fcall(Call call) {
        Script function = registry.find(call.keyword(1));
        if (function == null) {
            throw Errors.of("Function not found");
        }
        lua.get().run(call, function, Interpreter.keyCount(call, "Bad number of keys provided"));
    }

    private void load(Call call) {
        int last = call.size() - 1;
        for (int i = 2; i < last; i++) {
            if (!call.is(i, "replace")) {
                throw Errors.unknownOption("Unknown option given: " + call.text(i));
            }
        }
        Registry.Policy policy = last > 2 ? Registry.Policy.REPLACE : Registry.Policy.APPEND;
        call.reply().bulk(registry.add(call.wordsFrom(last), policy, "'").get(0));
    }

    private void delete(Call call) {
        registry.delete(call.text(2));
        call.reply().ok();
    }

    private void flush(Call call) {
        checkAtMost(call, 3);
        if (call.size() == 3 && !call.is(2, "sync") && !call.is(2, "async")) {
            throw Errors.of("FUNCTION FLUSH only supports SYNC|ASYNC option");
        }
        registry.clear();
        call.reply().ok();
    }

    private void restore(Call call) {
        checkAtMost(call, 4);
        Registry.Policy policy = switch (call.size() == 4 ? call.keyword(3) : "append") {
            case "append" -> Registry.Policy.APPEND;
            case "replace" -> Registry.Policy.REPLACE;
            case "flush" -> Registry.Policy.FLUSH;
            default -> throw Errors.of("Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
        };
        if (!DumpPayloads.isIntact(call.word(2))) {
            throw Errors.of("DUMP payload version or checksum are wrong");
        }
        List<Slice> sources;
        try {
            sources = LibraryFormat.undump(call.word(2));
        } catch (IOException e) {
            throw Errors.of(String.valueOf(e.getMessage()));
        }
        registry.add(sources, policy, "");
        // Redis and Valkey refuse each other's versions, and either may be following.
        call.effect("FUNCTION")
                .word("RESTORE")
                .word(LibraryFormat.dump(sources))
                .word(policy.name());
        call.reply().ok();
    }

    private void list(Call call) {
        boolean withCode = false;
        Glob pattern = null;
        int next = 2;
        while (next < call.size()) {
            Slice option = call.word(next++);
            if (!withCode && option.is("withcode")) {
                withCode = true;
            } else if (pattern != null || !option.is("libraryname")) {
                throw Errors.of("Unknown argument " + option);
            } else if (next == call.size()) {
                throw Errors.of("library name argument was not given");
            } else {
                pattern = Glob.ignoringCase(call.word(next++));
            }
        }
        long start = call.reply().size();
        int count = 0;
        for (Library library : registry.libraries()) {
            if (pattern == null || pattern.matches(Slice.of(library.name()))) {
                describe(library, withCode, call.reply());
                count++;
            }
        }
        call.reply().arrayFrom(start, count);
    }

    private static void describe(Library library, boolean withCode, RespWriter reply) {
        reply.map(withCode ? 4 : 3);
        Stream.of("library_name", library.name(), "engine", ENGINE, "functions").forEach(reply::bulk);
        reply.array(library.members().size());
        for (Library.Member member : library.members()) {
            Set<ScriptFlag> flags = requireNonNull(member.script().flags());
            reply.map(3);
            Stream.of("name", member.script().name(), "description").forEach(reply::bulk);
            reply.bulkOrNil(member.description());
            reply.bulk("flags");
            reply.set(flags.size());
            flags.forEach(flag -> reply.status(Syntaxes.spell(flag)));
        }
        if (withCode) {
            reply.bulk("library_code");
            reply.bulk(library.source());
        }
    }

    private void stats(Call call) {
        RespWriter reply = call.reply();
        Run run = watchdog.run();
        reply.map(2);
        reply.bulk("running_script");
        if (run == null) {
            reply.nil();
        } else {
            reply.map(3);
            Stream.of("name", run.script().name(), "command").forEach(reply::bulk);
            reply.bulks(run.request().from(0));
            reply.bulk("duration_ms");
            reply.integer(watchdog.elapsedMs());
        }
        reply.bulk("engines");
        reply.map(1);
        reply.bulk(ENGINE);
        reply.map(2);
        reply.bulk("libraries_count");
        reply.integer(registry.libraries().size());
        reply.bulk("functions_count");
        reply.integer(registry.functionCount());
    }

    private static void checkAtMost(Call call, int words) {
        if (call.size() > words) {
            throw Errors.of(
                    "unknown subcommand or wrong number of arguments for '" + call.text(1) + "'. Try FUNCTION HELP.");
        }
    }
}

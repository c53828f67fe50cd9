package dev.ebb.scripting.run;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Command;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Origin;
import dev.ebb.commands.Peer;
import dev.ebb.commands.Session;
import dev.ebb.commands.Verdict;
import dev.ebb.commands.connection.ConnectionCommands;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.resp.Request;
import dev.ebb.scripting.vm.Abort;
import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Machine;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.Strings;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The {@code redis} table. A script's commands run on a session of their own, with the rights of its caller. */
final class RedisApi {
    private static final Logger LOG = LoggerFactory.getLogger("dev.ebb.scripting.Script");
    private static final List<String> LOG_LEVEL_NAMES =
            List.of("LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING");
    private static final List<Level> LOG_LEVELS = List.of(Level.TRACE, Level.DEBUG, Level.INFO, Level.WARN);
    private static final int REPLICATE_NONE = 0;
    private static final int REPLICATE_ALL = 3;

    private final CommandAccess commands;
    private final Executor executor;
    private final Watchdog watchdog;
    private final Machine machine;
    private final Meter meter;
    private final Session session;
    private final ReplyToLua replies;

    RedisApi(CommandAccess commands, Watchdog watchdog, Machine machine) {
        this.commands = commands;
        this.watchdog = watchdog;
        this.machine = machine;
        meter = machine.meter();
        executor = commands.executor();
        session = executor.newSession(new Peer() {
            @Override
            public boolean admitsReplyBytes(long count) {
                return isWithinLimit(count);
            }
        });
        replies = new ReplyToLua(meter, session.replies());
    }

    /** A reply that Lua could not hold is stopped while it is built. */
    private boolean isWithinLimit(long moreBytes) {
        return session.replies().size() + moreBytes <= meter.limitBytes();
    }

    /** What a library may use while it is being loaded. */
    ReadOnlyTable basics() {
        ReadOnlyTable table = new Builtins(meter).add("log", RedisApi::log).table();
        LOG_LEVEL_NAMES.forEach(name -> table.define(name, LuaValue.valueOf(LOG_LEVEL_NAMES.indexOf(name))));
        int version = Stream.of(ConnectionCommands.REDIS_VERSION.split("\\."))
                .mapToInt(Integer::parseInt)
                .reduce(0, (high, low) -> (high << Byte.SIZE) | low);
        return table.define("REDIS_VERSION", Strings.of(ConnectionCommands.REDIS_VERSION))
                .define("REDIS_VERSION_NUM", LuaValue.valueOf(version));
    }

    ReadOnlyTable table() {
        return new Builtins(meter)
                .add("call", this::call)
                .add("pcall", this::attempt)
                .add("acl_check_cmd", this::isPermitted)
                .add("setresp", this::setProtocol)
                .add("set_repl", this::setReplication)
                .add("replicate_commands", args -> LuaValue.TRUE)
                .add("sha1hex", RedisApi::sha1)
                .add("status_reply", args -> isOneString(args) ? Fields.table(Fields.OK, args.get(1)) : misuse())
                .add("error_reply", args -> isOneString(args) ? errorReply(args.text(1)) : misuse())
                .add("breakpoint", args -> LuaValue.FALSE)
                .add("debug", args -> LuaValue.NONE)
                .table()
                .defineAll(basics())
                .define("REPL_NONE", LuaValue.valueOf(REPLICATE_NONE))
                .define("REPL_AOF", LuaValue.valueOf(1))
                .define("REPL_SLAVE", LuaValue.valueOf(2))
                .define("REPL_REPLICA", LuaValue.valueOf(2))
                .define("REPL_ALL", LuaValue.valueOf(REPLICATE_ALL));
    }

    void begin(Session caller) {
        session.select(caller.database());
        session.touchesKeys(caller.touchesKeys());
        session.hasEffects(true);
        session.replies().protocol(2);
        session.replies().clear();
    }

    boolean usesResp3() {
        return session.replies().isResp3();
    }

    private Varargs call(LuaArguments args) {
        LuaValue result = attempt(args);
        if (result.raweq(run().lastError)) {
            throw ScriptError.raising(result);
        }
        return result;
    }

    private LuaValue attempt(LuaArguments args) {
        machine.checkHeadroom();
        Run run = run();
        Request request = request(args);
        Command command = request == null ? null : find(run, request);
        if (request == null) {
            executor.reject(session, null, malformed(args));
        } else if (command == null) {
            executor.reject(session, null, "ERR Unknown Redis command called from script");
        } else {
            execute(run, command, request);
        }
        boolean failed = session.replies().hasErrorAt(0);
        LuaValue result = replies.take();
        if (failed) {
            run.lastError = result;
        }
        return result;
    }

    private @Nullable Command find(Run run, Request request) {
        return run.origin() == Origin.REPLAYED_SCRIPT
                ? commands.table().findInStream(request)
                : commands.table().find(request);
    }

    private void execute(Run run, Command command, Request request) {
        Verdict verdict = commands.admission().admit(run.origin(), run.call.session(), command, request);
        if (verdict instanceof Verdict.Refuse refusal) {
            executor.reject(session, command, refusal.error());
            return;
        }
        if (!run.entersSlotOf(command, request)) {
            executor.reject(session, command, "ERR Script attempted to access keys that do not hash to the same slot");
            return;
        }
        run.hasWritten |= command.has(Flag.WRITE);
        try {
            executor.run(session, command, request);
        } catch (RuntimeException | StackOverflowError e) {
            throw new Abort(new IllegalStateException("a script's " + command.name() + " stopped half-way", e));
        }
    }

    private static @Nullable Request request(LuaArguments args) {
        Slice[] words = new Slice[args.count()];
        for (int i = 0; i < words.length; i++) {
            LuaValue word = args.get(i + 1);
            if (word instanceof LuaString string) {
                words[i] = Strings.view(string);
            } else if (word instanceof LuaNumber) {
                words[i] = Slice.of(Doubles.format(word.todouble()));
            } else {
                return null;
            }
        }
        return words.length == 0 ? null : Request.wrap(words);
    }

    private static String malformed(LuaArguments args) {
        return args.count() == 0
                ? "ERR Please specify at least one argument for this redis lib call"
                : "ERR Lua redis lib command arguments must be strings or integers";
    }

    private Varargs isPermitted(LuaArguments args) {
        Request request = request(args);
        if (request == null) {
            throw ScriptError.refusal(malformed(args));
        }
        Command command = commands.table().find(request);
        if (command == null) {
            throw ScriptError.refusal("ERR Invalid command passed to redis.acl_check_cmd()");
        }
        if (!command.accepts(request.size())) {
            throw ScriptError.refusal("ERR Wrong number of args for redis.acl_check_cmd()");
        }
        return LuaValue.valueOf(commands.rights().permits(run().call.session(), command, request));
    }

    private Varargs setProtocol(LuaArguments args) {
        if (args.count() != 1) {
            throw ScriptError.refusal("ERR redis.setresp() requires one argument.");
        }
        int version = NumberText.coerce(args.get(1)).toint();
        if (version != 2 && version != 3) {
            throw ScriptError.refusal("ERR RESP version must be 2 or 3.");
        }
        session.replies().protocol(version);
        return LuaValue.NONE;
    }

    /** The AOF and the replicas take one stream, so what goes to either goes to both. */
    private Varargs setReplication(LuaArguments args) {
        if (args.count() != 1) {
            throw ScriptError.refusal("ERR redis.set_repl() requires one argument.");
        }
        int targets = NumberText.coerce(args.get(1)).toint();
        if (targets < REPLICATE_NONE || targets > REPLICATE_ALL) {
            throw ScriptError.refusal(
                    "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
        }
        session.hasEffects(
                targets != REPLICATE_NONE || executor.keyspace().effects().takesEveryChange());
        return LuaValue.NONE;
    }

    private static Varargs log(LuaArguments args) {
        if (args.count() < 2) {
            throw ScriptError.refusal("ERR redis.log() requires two arguments or more.");
        }
        LuaValue level = NumberText.coerce(args.get(1));
        if (level.isnil()) {
            throw ScriptError.refusal("ERR First argument must be a number (log level).");
        }
        if (level.toint() < 0 || level.toint() >= LOG_LEVELS.size()) {
            throw ScriptError.refusal("ERR Invalid log level.");
        }
        LOG.atLevel(LOG_LEVELS.get(level.toint()))
                .log(() -> IntStream.rangeClosed(2, args.count())
                        .filter(index -> args.get(index).isstring())
                        .mapToObj(index -> Strings.view(args.string(index)).toString())
                        .collect(Collectors.joining(" ")));
        return LuaValue.NONE;
    }

    private static Varargs sha1(LuaArguments args) {
        if (args.count() != 1) {
            throw ScriptError.refusal("ERR wrong number of arguments");
        }
        return Strings.of(Sha1.hex(Strings.view(args.get(1).isstring() ? args.string(1) : LuaValue.EMPTYSTRING)));
    }

    /** A single word is taken for a message rather than a code. */
    private static LuaValue errorReply(String text) {
        String message = text.startsWith("-") ? text.substring(1) : text;
        return error(message.contains(" ") ? message : "ERR " + message);
    }

    private static boolean isOneString(LuaArguments args) {
        return args.count() == 1 && Strings.is(args.get(1));
    }

    private static LuaValue misuse() {
        return error("ERR wrong number or type of arguments");
    }

    private static LuaValue error(String reply) {
        return Fields.table(Fields.ERR, Strings.of(reply));
    }

    private Run run() {
        return requireNonNull(watchdog.run());
    }
}

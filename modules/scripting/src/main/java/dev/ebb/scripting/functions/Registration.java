package dev.ebb.scripting.functions;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.scripting.run.Script;
import dev.ebb.scripting.run.ScriptFlag;
import dev.ebb.scripting.vm.Builtin;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.Strings;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** {@code redis.register_function}, for one library while it is being loaded. */
final class Registration implements Builtin.Body {
    private static final String SELF = "redis.register_function";
    private static final Set<String> NAMED_ARGUMENTS = Set.of("function_name", "callback", "description", "flags");

    private final Map<String, Library.Member> members = new LinkedHashMap<>();
    private boolean closed;

    @Override
    public Varargs run(LuaArguments args) {
        if (closed) {
            throw ScriptError.refusal("ERR " + SELF + " can only be called on FUNCTION LOAD command");
        }
        require(args.count() == 1 || args.count() == 2, "wrong number of arguments to " + SELF);
        if (args.count() == 2) {
            require(args.get(1).isstring(), "first argument to " + SELF + " must be a string");
            require(args.get(2).isfunction(), "second argument to " + SELF + " must be a function");
            add(args.string(1), args.get(2), null, Set.of());
        } else {
            require(
                    args.get(1).istable(),
                    "calling " + SELF
                            + " with a single argument is only applicable to Lua table (representing named arguments).");
            addNamed(args.table(1));
        }
        return LuaValue.NONE;
    }

    List<Library.Member> close() {
        closed = true;
        return List.copyOf(members.values());
    }

    private void addNamed(LuaTable named) {
        for (LuaValue key : named.keys()) {
            require(key.isstring(), "named argument key given to " + SELF + " is not a string");
            require(NAMED_ARGUMENTS.contains(key.tojstring()), "unknown argument given to " + SELF);
        }
        LuaString name = optionalString(named, "function_name");
        LuaString description = optionalString(named, "description");
        LuaValue callback = named.rawget("callback");
        require(
                callback.isnil() || callback.isfunction(),
                "callback argument given to " + SELF + " must be a function");
        Set<ScriptFlag> flags = flags(named.rawget("flags"));
        require(name != null, SELF + " must get a function name argument");
        require(!callback.isnil(), SELF + " must get a callback argument");
        add(requireNonNull(name), callback, description == null ? null : Strings.view(description), flags);
    }

    private void add(LuaString name, LuaValue callback, @Nullable Slice description, Set<ScriptFlag> flags) {
        Script script = new Script(Script.Kind.FUNCTION, Strings.text(name), callback, flags);
        Library.Member member = new Library.Member(script, description);
        require(Library.isName(script.name()), Library.badName());
        require(members.putIfAbsent(member.key(), member) == null, "Function already exists in the library");
    }

    private static @Nullable LuaString optionalString(LuaTable named, String key) {
        LuaValue value = named.rawget(key);
        require(value.isnil() || value.isstring(), key + " argument given to " + SELF + " must be a string");
        return Strings.coerce(value);
    }

    private static Set<ScriptFlag> flags(LuaValue names) {
        require(
                names.isnil() || names.istable(),
                "flags argument to " + SELF + " must be a table representing function flags");
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (int i = 1; names.istable() && !names.rawget(i).isnil(); i++) {
            flags.add(ScriptFlag.named(names.rawget(i).tojstring().toLowerCase(Locale.ROOT))
                    .orElseThrow(() -> ScriptError.refusal("ERR unknown flag given")));
        }
        return flags;
    }

    private static void require(boolean holds, String message) {
        if (!holds) {
            throw ScriptError.refusal("ERR " + message);
        }
    }
}

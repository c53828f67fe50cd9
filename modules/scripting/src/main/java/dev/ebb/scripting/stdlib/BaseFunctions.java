package dev.ebb.scripting.stdlib;

import static org.luaj.vm2.LuaValue.NIL;
import static org.luaj.vm2.LuaValue.varargsOf;

import dev.ebb.scripting.vm.Builtin;
import dev.ebb.scripting.vm.Builtins;
import dev.ebb.scripting.vm.Failure;
import dev.ebb.scripting.vm.LuaArguments;
import dev.ebb.scripting.vm.Machine;
import dev.ebb.scripting.vm.Meter;
import dev.ebb.scripting.vm.NumberText;
import dev.ebb.scripting.vm.Output;
import dev.ebb.scripting.vm.ReadOnlyTable;
import dev.ebb.scripting.vm.ScriptError;
import dev.ebb.scripting.vm.Strings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The functions that belong to no table. */
public final class BaseFunctions {
    private static final int MAX_UNPACKED = 8000;
    private static final int QUOTED_SOURCE_BYTES = 43;

    private final Machine machine;
    private final LuaTable globals;
    private final LuaValue stringMetatable;
    private final Map<String, LuaString> typeNames = new HashMap<>();

    /** @param globals the globals of code that a script compiles with {@code load} or {@code loadstring} */
    public BaseFunctions(Machine machine, LuaTable globals) {
        this.machine = machine;
        this.globals = globals;
        stringMetatable = new ReadOnlyTable().define(LuaValue.INDEX, machine.stringMethods());
    }

    public ReadOnlyTable table() {
        Meter meter = machine.meter();
        LuaValue next =
                new Builtin(meter, "next", LuaValue.NONE, args -> args.table(1).next(args.get(2)));
        LuaValue nextIndex = new Builtin(
                meter, "ipairs", LuaValue.NONE, args -> args.table(1).inext(LuaValue.valueOf(args.integer(2))));
        return new Builtins(meter)
                .add("assert", BaseFunctions::check)
                .add("collectgarbage", this::collectGarbage)
                .add("error", this::error)
                .add("gcinfo", args -> LuaValue.valueOf((int) (meter.measure() / 1024)))
                .add("getmetatable", args -> metatableOf(args.any(1)))
                .add("ipairs", args -> varargsOf(nextIndex, args.table(1), LuaValue.ZERO))
                .add("load", this::load)
                .add("loadstring", args -> compile(args.string(1), args.has(2) ? args.text(2) : args.text(1)))
                .add("pairs", args -> varargsOf(next, args.table(1), NIL))
                .add("pcall", args -> protect(args.any(1), args.from(2), BaseFunctions::plainError))
                .add("rawequal", args -> LuaValue.valueOf(args.any(1).raweq(args.any(2))))
                .add("rawget", args -> args.table(1).rawget(args.any(2)))
                .add("rawset", BaseFunctions::rawSet)
                .add("select", BaseFunctions::select)
                .add("setmetatable", BaseFunctions::setMetatable)
                .add("tonumber", BaseFunctions::toNumber)
                .add("tostring", args -> toText(args.any(1)))
                .add("type", args -> typeOf(args.any(1)))
                .add("unpack", BaseFunctions::unpack)
                .add("xpcall", this::protectWithHandler)
                .table()
                .define("next", next)
                .define("_VERSION", Strings.of("Lua 5.1"));
    }

    /** The text that {@code tostring} gives for a value that has no {@code __tostring}. */
    public static LuaString plainText(LuaValue value) {
        LuaString text = Strings.coerce(value);
        if (text != null) {
            return text;
        }
        if (value.isuserdata()) {
            // The only userdata is cjson.null, which some scripts recognize by this text.
            return Strings.of("userdata: (nil)");
        }
        return Strings.of(
                value.isnil() || value.isboolean()
                        ? value.tojstring()
                        : String.format("%s: 0x%08x", value.typename(), System.identityHashCode(value)));
    }

    private LuaString typeOf(LuaValue value) {
        return typeNames.computeIfAbsent(value.typename(), Strings::of);
    }

    private static Varargs check(LuaArguments args) {
        if (!args.any(1).toboolean()) {
            throw ScriptError.of(args.has(2) ? args.text(2) : "assertion failed!");
        }
        return args.from(1);
    }

    /** The JVM collects Lua's garbage when it sees fit, so only the option {@code count} has any effect. */
    private Varargs collectGarbage(LuaArguments args) {
        String option = args.has(1) ? args.text(1) : "collect";
        return switch (option) {
            case "count" -> LuaValue.valueOf(machine.meter().measure() / 1024.0);
            case "step" -> LuaValue.TRUE;
            case "collect", "stop", "restart", "setpause", "setstepmul" -> LuaValue.ZERO;
            default -> throw args.bad(1, "invalid option '" + option + "'");
        };
    }

    private Varargs error(LuaArguments args) {
        int level = args.integer(2, 1);
        throw ScriptError.raising(
                args.get(1).isstring() && level > 0 ? Strings.of(machine.position(level) + args.text(1)) : args.get(1));
    }

    private LuaValue metatableOf(LuaValue value) {
        if (!value.istable() || value.getmetatable() == null) {
            return Strings.is(value) ? stringMetatable : NIL;
        }
        LuaValue disguise = value.metatag(LuaValue.METATABLE);
        return disguise.isnil() ? value.getmetatable() : disguise;
    }

    private static Varargs setMetatable(LuaArguments args) {
        LuaTable table = args.table(1);
        if (args.count() < 2 || (args.has(2) && !args.get(2).istable())) {
            throw args.bad(2, "nil or table expected");
        }
        if (!table.metatag(LuaValue.METATABLE).isnil()) {
            throw ScriptError.of("cannot change a protected metatable");
        }
        return table.setmetatable(args.has(2) ? args.get(2) : null);
    }

    private Varargs load(LuaArguments args) {
        Output source = new Output(machine.meter());
        while (machine.call(args.callback(1), LuaValue.NONE).arg1() instanceof LuaString piece && piece.length() > 0) {
            source.add(piece);
        }
        return compile(source.finish(), args.has(2) ? args.text(2) : "=(load)");
    }

    private Varargs compile(LuaString source, String name) {
        // Compiled code takes several times the memory of its source.
        machine.meter().hold((long) Long.BYTES * source.length());
        try {
            return machine.compile(Strings.view(source), chunkName(name), globals);
        } catch (Failure e) {
            return varargsOf(NIL, e.value());
        }
    }

    private static String chunkName(String name) {
        String line = name.lines().findFirst().orElse("");
        String head = line.substring(0, Math.min(line.length(), QUOTED_SOURCE_BYTES));
        if (name.startsWith("=") || name.startsWith("@")) {
            return head;
        }
        return "=[string \"" + head + (head.equals(name) ? "" : "...") + "\"]";
    }

    private Varargs protect(LuaValue function, Varargs arguments, UnaryOperator<LuaValue> onError) {
        try {
            return varargsOf(LuaValue.TRUE, machine.attempt(function, arguments));
        } catch (Failure e) {
            return varargsOf(LuaValue.FALSE, onError.apply(e.value()));
        }
    }

    private Varargs protectWithHandler(LuaArguments args) {
        LuaValue handler = args.any(2);
        return protect(
                args.get(1),
                LuaValue.NONE,
                error -> protect(handler, error, UnaryOperator.identity()).arg(2));
    }

    /** Scripts from before Redis 7 expect a failed command to be caught as a string. */
    private static LuaValue plainError(LuaValue error) {
        return error.istable() && error.rawget("err").isstring() ? error.rawget("err") : error;
    }

    private static Varargs rawSet(LuaArguments args) {
        if (!args.any(2).isvalidkey()) {
            throw ScriptError.of("table index is " + (args.has(2) ? "NaN" : "nil"));
        }
        args.table(1).rawset(args.get(2), args.any(3));
        return args.get(1);
    }

    private static Varargs select(LuaArguments args) {
        if (args.get(1) instanceof LuaString word && word.length() > 0 && word.luaByte(0) == '#') {
            return LuaValue.valueOf(args.count() - 1);
        }
        int wanted = args.integer(1);
        int first = wanted < 0 ? args.count() + wanted : Math.min(wanted, args.count());
        if (first < 1) {
            throw args.bad(1, "index out of range");
        }
        return args.from(first + 1);
    }

    private static Varargs toNumber(LuaArguments args) {
        int base = args.integer(2, 10);
        if (base == 10) {
            return NumberText.coerce(args.any(1));
        }
        if (base < Character.MIN_RADIX || base > Character.MAX_RADIX) {
            throw args.bad(2, "base out of range");
        }
        String digits = args.text(1).strip();
        digits = base == 16 ? digits.replaceFirst("^0[xX]", "") : digits;
        if (digits.isEmpty() || digits.chars().anyMatch(digit -> Character.digit(digit, base) < 0)) {
            return NIL;
        }
        try {
            return LuaValue.valueOf(NumberText.fromUnsigned(Long.parseUnsignedLong(digits, base)));
        } catch (NumberFormatException tooLarge) {
            return LuaValue.valueOf(0x1p64);
        }
    }

    private Varargs toText(LuaValue value) {
        LuaValue custom = value.istable() ? value.metatag(LuaValue.TOSTRING) : NIL;
        return custom.isnil() ? plainText(value) : machine.call(custom, value).arg1();
    }

    private static Varargs unpack(LuaArguments args) {
        LuaTable table = args.table(1);
        int first = args.integer(2, 1);
        long count = Math.max(0, args.integer(3, table.rawlen()) - (long) first + 1);
        if (count >= MAX_UNPACKED) {
            throw ScriptError.of("too many results to unpack");
        }
        LuaValue[] values = new LuaValue[(int) count];
        Arrays.setAll(values, i -> table.rawget(first + i));
        return varargsOf(values);
    }
}

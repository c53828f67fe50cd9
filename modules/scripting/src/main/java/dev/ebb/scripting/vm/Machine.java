package dev.ebb.scripting.vm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Objects;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.compiler.LuaC;
import org.luaj.vm2.lib.jse.JseMathLib;

/** Compiles and runs Lua for one server. It has none of LuaJ's libraries, and loads no bytecode. */
public final class Machine {
    private static final int MAX_CALLBACK_DEPTH = 200;

    /** Calls that are nested no deeper take little of the stack, and leave enough for a command. */
    private static final int SHALLOW_DEPTH = 12;

    private final Frames frames = new Frames();
    private final ReadOnlyTable stringMethods = new ReadOnlyTable();
    private final Meter meter;
    private final Evaluator evaluator;
    private int callbackDepth;

    /** @param pulse is run every few microseconds of a script, and may throw {@link Abort} */
    public Machine(Runnable pulse) {
        meter = new Meter(frames, pulse);
        evaluator = new Evaluator(frames, meter, new Operators(meter, stringMethods));
        // Constructing this registers it with LuaJ, whose compiler otherwise only approximates a constant x^y.
        new JseMathLib();
    }

    public Meter meter() {
        return meter;
    }

    /** The table in which {@code s:upper()} and the like look up their method. */
    public ReadOnlyTable stringMethods() {
        return stringMethods;
    }

    /** @param name starts with {@code @} or {@code =} */
    public Closure compile(Slice source, String name, LuaTable globals) throws Failure {
        try {
            Upvalue[] upvalues = {new Upvalue(globals)};
            return new Closure(evaluator, translate(new String(source.toBytes(), ISO_8859_1), name), upvalues);
        } catch (IOException | RuntimeException e) {
            // For some bad input, such as a malformed number, LuaJ's compiler throws something other than a LuaError.
            String message = String.valueOf(e.getMessage()).replaceFirst("(?s)(unexpected symbol) \\d+ .*", "$1");
            throw new Failure(Strings.of(e instanceof LuaError ? message : name.substring(1) + ": " + message), "");
        }
    }

    private static Prototype translate(String source, String name) throws IOException {
        boolean usesArg = ImplicitArg.isMentionedIn(source);
        byte[] text = (usesArg ? ImplicitArg.declare(source) : source).getBytes(ISO_8859_1);
        Prototype code = LuaC.instance.compile(new ByteArrayInputStream(text), name);
        if (usesArg) {
            ImplicitArg.prepare(code);
        }
        return code;
    }

    /** Replaces the globals of a chunk, and with them those of every function that it has made. */
    public static void setGlobals(Closure chunk, LuaTable globals) {
        chunk.upvalues[0].replaceGlobals(globals);
    }

    /** Comes before each script. */
    public void begin(long memoryLimit) {
        frames.popTo(0);
        evaluator.takeFault();
        callbackDepth = 0;
        meter.begin(memoryLimit);
    }

    /** Calls back into Lua from a built-in function. */
    public Varargs call(LuaValue function, Varargs arguments) {
        if (callbackDepth == MAX_CALLBACK_DEPTH) {
            throw ScriptError.of("C stack overflow");
        }
        if (!function.isfunction() && !function.metatag(LuaValue.CALL).isfunction()) {
            throw ScriptError.of("attempt to call a " + function.typename() + " value");
        }
        countCallback(1);
        try {
            return function.invoke(arguments);
        } finally {
            countCallback(-1);
        }
    }

    private void countCallback(int change) {
        callbackDepth += change;
        if (frames.depth() > 0) {
            frames.at(1).builtinsInside += change;
        }
    }

    /** Calls a function, and catches what Lua code may catch. */
    public Varargs attempt(LuaValue function, Varargs arguments) throws Failure {
        try {
            return call(function, arguments);
        } catch (LuaError e) {
            Evaluator.Fault fault = evaluator.takeFault();
            if (e instanceof ScriptError own) {
                throw new Failure(own.valueAt(fault.position()), fault.site());
            }
            String message = Objects.toString(fault.description(), e.getMessage());
            throw new Failure(Strings.of(fault.position() + message), fault.site());
        }
    }

    /** Checks that the stack has room for a command. The check takes longer than most commands do. */
    public void checkHeadroom() {
        if (frames.depth() + callbackDepth > SHALLOW_DEPTH) {
            Headroom.check();
        }
    }

    /**
     * The start of an error message, such as {@code user_script:3: }, for the function so many levels up. It is empty if
     * that is a built-in function.
     */
    public String position(int level) {
        int reached = 0;
        for (int i = 1; i <= frames.depth() && reached < level; i++) {
            reached += frames.at(i).builtinsInside + 1;
            if (reached == level) {
                return frames.at(i).position();
            }
        }
        return "";
    }

    /** Lua's {@code <}. */
    public boolean isLess(LuaValue left, LuaValue right) {
        if ((left instanceof LuaNumber && right instanceof LuaNumber) || (Strings.is(left) && Strings.is(right))) {
            meter.read(left);
            return Operators.isLess(left, right);
        }
        if (left.type() != right.type() || left.metatag(LuaValue.LT).isnil()) {
            throw ScriptError.raising(Strings.of(RuntimeErrors.comparing(left, right)));
        }
        return call(left.metatag(LuaValue.LT), LuaValue.varargsOf(left, right))
                .arg1()
                .toboolean();
    }
}

package dev.ebb.scripting.vm;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaDouble;
import org.luaj.vm2.LuaInteger;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.Varargs;

/**
 * The state of one call of a Lua function. Calls at the same depth use the same frame in turn.
 *
 * <p>A number that was computed stays unboxed until something needs it as a value, because boxing took most of the time
 * of a loop of arithmetic. So a register is two elements: one of {@code values}, and if that is null, one of
 * {@code numbers}.
 */
final class Frame {
    /** The instruction that is running. */
    int pc;

    /** How many built-in functions, such as {@code pcall}, stand between this call and the next. */
    int builtinsInside;

    Varargs varargs = LuaValue.NONE;

    /** The values that the last instruction has left for the next, which stand for the registers from {@link #openAt}. */
    Varargs open = LuaValue.NONE;

    int openAt;

    private @Nullable Closure closure;
    private LuaValue[] constants = LuaValue.NOVALS;
    private @Nullable LuaValue[] values = LuaValue.NOVALS;
    private double[] numbers = {};
    private int size;

    /** By register, the variables that closures share with this call. */
    private @Nullable Upvalue @Nullable [] captured;

    void begin(Closure called) {
        Prototype function = called.prototype;
        if (values.length < function.maxstacksize) {
            numbers = new double[function.maxstacksize];
            values = new LuaValue[function.maxstacksize];
        }
        closure = called;
        constants = function.k;
        size = function.maxstacksize;
        pc = 0;
        builtinsInside = 0;
    }

    /** Lets go of all that the call held. */
    void end() {
        if (captured != null) {
            closeUpvalues(0);
            captured = null;
        }
        for (int i = 0; i < size; i++) {
            values[i] = null;
        }
        closure = null;
        constants = LuaValue.NOVALS;
        varargs = LuaValue.NONE;
        open = LuaValue.NONE;
    }

    Closure closure() {
        return requireNonNull(closure);
    }

    int size() {
        return size;
    }

    void takeArguments(Varargs arguments) {
        Prototype function = closure().prototype;
        store(0, function.numparams, arguments);
        if (function.is_vararg != 0) {
            // A mere view of the rest would keep the named arguments alive, where no measurement sees them.
            varargs = function.numparams == 0
                    ? arguments
                    : LuaValue.varargsOf(ValueLists.toArray(arguments.subargs(function.numparams + 1)));
        }
    }

    /** Takes the arguments straight from the caller's registers. */
    void takeArguments(Frame caller, int first, int count) {
        Prototype function = closure().prototype;
        for (int i = 0; i < function.numparams; i++) {
            if (i < count) {
                copy(i, caller, first + i);
            } else {
                values[i] = LuaValue.NIL;
            }
        }
        if (function.is_vararg != 0 && count > function.numparams) {
            varargs = caller.list(first + function.numparams, count - function.numparams);
        }
    }

    LuaValue get(int register) {
        LuaValue value = values[register];
        return value == null ? LuaValue.valueOf(numbers[register]) : value;
    }

    /** Null for a number that is not boxed. */
    @Nullable
    LuaValue peek(int register) {
        return values[register];
    }

    void set(int register, LuaValue value) {
        values[register] = value;
    }

    void setNumber(int register, double number) {
        values[register] = null;
        numbers[register] = number;
    }

    /** For a register that is known to have been given {@link #setNumber}. */
    double unboxed(int register) {
        return numbers[register];
    }

    void copy(int register, Frame source, int sourceRegister) {
        LuaValue value = source.values[sourceRegister];
        if (value == null) {
            setNumber(register, source.numbers[sourceRegister]);
        } else {
            values[register] = value;
        }
    }

    /** Fills so many registers, with nil where the values run out. */
    void store(int first, int count, Varargs list) {
        for (int i = 0; i < count; i++) {
            values[first + i] = list.arg(i + 1);
        }
    }

    /** An operand that is either a register or a constant. */
    LuaValue operand(int index) {
        return Lua.ISK(index) ? constant(Lua.INDEXK(index)) : get(index);
    }

    /** An operand as a number, or NaN if it is of another type. */
    double number(int index) {
        LuaValue value = Lua.ISK(index) ? constants[Lua.INDEXK(index)] : values[index];
        if (value == null) {
            return numbers[index];
        }
        if (value instanceof LuaInteger whole) {
            return whole.v;
        }
        return value instanceof LuaDouble real ? real.todouble() : Double.NaN;
    }

    LuaValue constant(int index) {
        return constants[index];
    }

    /** The array of the registers, of which those asked for, and only those, are sure to hold their values. */
    @SuppressWarnings("NullAway")
    LuaValue[] boxed(int first, int count) {
        for (int i = first; i < first + count; i++) {
            if (values[i] == null) {
                values[i] = LuaValue.valueOf(numbers[i]);
            }
        }
        return values;
    }

    Varargs list(int first, int count) {
        return count == 1 ? get(first) : ValueLists.copyOf(boxed(first, count), first, count);
    }

    /** Takes the registers from this one on, and the open list after them. */
    Varargs takeOpenList(int first) {
        Varargs rest = open;
        open = LuaValue.NONE;
        return ValueLists.join(boxed(first, openAt - first), first, openAt - first, rest);
    }

    /** Every closure that captures a variable gets the same upvalue, so each sees what the others assign. */
    Upvalue capture(int register) {
        if (captured == null) {
            captured = new Upvalue[size];
        }
        Upvalue variable = captured[register];
        if (variable == null) {
            variable = new Upvalue(this, register);
            captured[register] = variable;
        }
        return variable;
    }

    /** Moves the captured variables from this register on out of the frame, as their scope ends. */
    void closeUpvalues(int first) {
        for (int i = first; captured != null && i < captured.length; i++) {
            Upvalue variable = captured[i];
            if (variable != null) {
                variable.close();
                captured[i] = null;
            }
        }
    }

    /** As {@code @user_script:3}. */
    String site() {
        Prototype function = closure().prototype;
        return Strings.text(function.source) + ":" + function.lineinfo[pc];
    }

    /** As {@code user_script:3: }, which is how a message starts. */
    String position() {
        return site().substring(1) + ": ";
    }
}

package dev.ebb.scripting.vm;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaNil;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.Upvaldesc;
import org.luaj.vm2.Varargs;

/**
 * Runs the instructions that LuaJ's compiler emits, which are those of Lua 5.2's register machine, with the meaning
 * that Lua 5.1 gives them. LuaJ's own interpreter can be metered and corrected only by a hook before each instruction,
 * which costs several times as much as the instruction.
 *
 * <p>An instruction has the operands A, B and C. A is usually the register for the result. A count of values is stored
 * plus one, and 0 stands for an open list: a call or {@code ...} leaves all its values, however many, to the next
 * instruction, which takes them after its own registers.
 *
 * <p>The meter's steps are taken at each call and backward jump, as many as the function or the loop has instructions.
 * An instruction that reads a long string takes more.
 */
final class Evaluator {
    /** Where an error first met Lua code, and what was wrong with the operands there, if anything. */
    record Fault(String site, String position, @Nullable String description) {
        static final Fault NONE = new Fault("", "", null);
    }

    private static final int OPEN = -1;

    private final Frames frames;
    private final Meter meter;
    private final Operators operators;
    private @Nullable Fault fault;

    Evaluator(Frames frames, Meter meter, Operators operators) {
        this.frames = frames;
        this.meter = meter;
        this.operators = operators;
    }

    /** Whoever catches an error has to take its fault. */
    Fault takeFault() {
        Fault taken = fault;
        fault = null;
        return taken == null ? Fault.NONE : taken;
    }

    Varargs call(Closure function, Varargs arguments) {
        meter.pin(arguments);
        try {
            frames.push(function).takeArguments(arguments);
            return run();
        } finally {
            meter.unpin();
        }
    }

    /** Runs the innermost call, and then the tail calls that take its place. */
    private Varargs run() {
        int callers = frames.depth() - 1;
        Frame frame = frames.at(1);
        try {
            Varargs results = execute(frame);
            while (results == null) {
                results = execute(frame);
            }
            return results;
        } catch (RuntimeException e) {
            throw blame(frame, e);
        } finally {
            frames.popTo(callers);
        }
    }

    private LuaError blame(Frame frame, RuntimeException error) {
        if (fault == null) {
            String description = error instanceof ScriptError ? null : RuntimeErrors.describe(frame);
            fault = new Fault(frame.site(), frame.position(), description);
        }
        return error instanceof LuaError own ? own : new LuaError(error);
    }

    /**
     * Returns the function's results, or null if a tail call has taken over the frame.
     *
     * <p>The loop holds only the instructions that are cheaper than a call of a method. The JIT compiles it again when
     * it meets an instruction for the first time, and scripts are slow until then, so it has to be small.
     */
    private @Nullable Varargs execute(Frame frame) {
        int[] code = frame.closure().prototype.code;
        ImplicitArg.fill(frame, meter);
        meter.steps(code.length);
        for (int pc = 0; ; pc++) {
            frame.pc = pc;
            int instruction = code[pc];
            int a = Lua.GETARG_A(instruction);
            int b = Lua.GETARG_B(instruction);
            int c = Lua.GETARG_C(instruction);
            switch (Lua.GET_OPCODE(instruction)) {
                case Lua.OP_MOVE -> frame.copy(a, frame, b);
                case Lua.OP_LOADK -> frame.set(a, frame.constant(Lua.GETARG_Bx(instruction)));
                case Lua.OP_ADD -> calculated(frame, instruction, frame.number(b) + frame.number(c));
                case Lua.OP_SUB -> calculated(frame, instruction, frame.number(b) - frame.number(c));
                case Lua.OP_MUL -> calculated(frame, instruction, frame.number(b) * frame.number(c));
                case Lua.OP_DIV -> calculated(frame, instruction, frame.number(b) / frame.number(c));
                case Lua.OP_MOD -> calculated(frame, instruction, Operators.modulo(frame.number(b), frame.number(c)));
                case Lua.OP_EQ, Lua.OP_LT, Lua.OP_LE -> pc += compare(frame, instruction) == (a != 0) ? 0 : 1;
                case Lua.OP_TEST -> pc += Operators.isTrue(frame.peek(a)) == (c != 0) ? 0 : 1;
                case Lua.OP_JMP -> {
                    if (a > 0) {
                        frame.closeUpvalues(a - 1);
                    }
                    pc += jump(instruction);
                }
                case Lua.OP_FORLOOP -> pc += count(frame, a) ? jump(instruction) : 0;
                case Lua.OP_GETTABUP ->
                    frame.set(a, operators.index(frame.closure().upvalues[b].get(), read(frame, c)));
                case Lua.OP_GETTABLE -> frame.set(a, index(frame, b, c));
                case Lua.OP_SETTABLE -> assign(frame, a, b, frame.operand(c));
                case Lua.OP_CALL -> deliver(frame, a, c - 1, call(frame, a, b - 1));
                case Lua.OP_TAILCALL -> {
                    if (tailCall(frame, a, b - 1)) {
                        return null;
                    }
                }
                case Lua.OP_RETURN -> {
                    return list(frame, a, b - 1);
                }
                default -> pc += executeOther(frame, instruction);
            }
        }
    }

    /** Returns how far to jump. */
    private int executeOther(Frame frame, int instruction) {
        int a = Lua.GETARG_A(instruction);
        int b = Lua.GETARG_B(instruction);
        int c = Lua.GETARG_C(instruction);
        switch (Lua.GET_OPCODE(instruction)) {
            case Lua.OP_LOADBOOL -> {
                frame.set(a, LuaValue.valueOf(b != 0));
                return c;
            }
            case Lua.OP_LOADNIL -> frame.store(a, b + 1, LuaValue.NONE);
            case Lua.OP_GETUPVAL -> frame.set(a, frame.closure().upvalues[b].get());
            case Lua.OP_SETUPVAL -> frame.closure().upvalues[b].set(frame.get(a));
            case Lua.OP_SETTABUP -> {
                meter.charge(Meter.SLOT_BYTES);
                frame.closure().upvalues[a].get().set(read(frame, b), frame.operand(c));
            }
            case Lua.OP_SELF -> {
                LuaValue object = frame.get(b);
                frame.set(a, operators.index(object, read(frame, c)));
                frame.set(a + 1, object);
            }
            case Lua.OP_NEWTABLE -> {
                meter.charge(Meter.TABLE_BYTES);
                frame.set(a, new ScriptTable(tableSize(b), tableSize(c)));
            }
            case Lua.OP_SETLIST -> {
                // A batch's number that is too large for C stands in place of the next instruction.
                setList(frame, a, b, c == 0 ? frame.closure().prototype.code[frame.pc + 1] : c);
                return c == 0 ? 1 : 0;
            }
            case Lua.OP_POW -> frame.set(a, Operators.calculate(Lua.OP_POW, read(frame, b), read(frame, c)));
            case Lua.OP_UNM -> frame.set(a, Operators.negate(read(frame, b)));
            case Lua.OP_NOT -> frame.set(a, LuaValue.valueOf(!Operators.isTrue(frame.peek(b))));
            case Lua.OP_LEN -> frame.set(a, frame.get(b).len());
            case Lua.OP_CONCAT -> frame.set(a, operators.concatenate(frame.boxed(b, c - b + 1), b, c));
            case Lua.OP_TESTSET -> {
                if (Operators.isTrue(frame.peek(b)) != (c != 0)) {
                    return 1;
                }
                frame.copy(a, frame, b);
            }
            case Lua.OP_FORPREP -> {
                beginCounting(frame, a);
                return Lua.GETARG_sBx(instruction);
            }
            case Lua.OP_TFORCALL -> frame.store(a + 3, c, call(frame, a, 2));
            case Lua.OP_TFORLOOP -> {
                if (!(frame.peek(a + 1) instanceof LuaNil)) {
                    frame.copy(a, frame, a + 1);
                    return jump(instruction);
                }
            }
            case Lua.OP_VARARG -> {
                meter.charge((long) Meter.SLOT_BYTES * frame.varargs.narg());
                deliver(frame, a, b - 1, frame.varargs);
            }
            case Lua.OP_CLOSURE -> frame.set(a, newClosure(frame, Lua.GETARG_Bx(instruction)));
            default -> throw ScriptError.of("unknown instruction " + Lua.GET_OPCODE(instruction));
        }
        return 0;
    }

    /** An operand that will be compared, hashed or taken for a number. */
    private LuaValue read(Frame frame, int operand) {
        LuaValue value = frame.operand(operand);
        meter.read(value);
        return value;
    }

    /** Stores the result of arithmetic. NaN may mean that an operand was no number, so that is worked out afresh. */
    private void calculated(Frame frame, int instruction, double result) {
        if (Double.isNaN(result)) {
            calculateWithValues(frame, instruction);
        } else {
            // The sum turns negative zero into zero, as boxing does.
            frame.setNumber(Lua.GETARG_A(instruction), result + 0.0);
        }
    }

    private void calculateWithValues(Frame frame, int instruction) {
        LuaValue left = read(frame, Lua.GETARG_B(instruction));
        LuaValue right = read(frame, Lua.GETARG_C(instruction));
        frame.set(Lua.GETARG_A(instruction), Operators.calculate(Lua.GET_OPCODE(instruction), left, right));
    }

    private boolean compare(Frame frame, int instruction) {
        int opcode = Lua.GET_OPCODE(instruction);
        int left = Lua.GETARG_B(instruction);
        int right = Lua.GETARG_C(instruction);
        double x = frame.number(left);
        double y = frame.number(right);
        if (Double.isNaN(x) || Double.isNaN(y)) {
            return Operators.compare(opcode, read(frame, left), read(frame, right));
        }
        return x == y ? opcode != Lua.OP_LT : x < y && opcode != Lua.OP_EQ;
    }

    private LuaValue index(Frame frame, int container, int key) {
        double number = frame.number(key);
        return number == (int) number && frame.peek(container) instanceof ScriptTable table
                ? table.get((int) number)
                : operators.index(frame.get(container), read(frame, key));
    }

    private void assign(Frame frame, int container, int key, LuaValue value) {
        meter.charge(Meter.SLOT_BYTES);
        double number = frame.number(key);
        if (number == (int) number && frame.peek(container) instanceof ScriptTable table) {
            table.set((int) number, value);
        } else {
            frame.get(container).set(read(frame, key), value);
        }
    }

    private int jump(int instruction) {
        int distance = Lua.GETARG_sBx(instruction);
        if (distance < 0) {
            meter.steps(-distance);
        }
        return distance;
    }

    /** Calls the function in a register, with the arguments that follow it. */
    private Varargs call(Frame frame, int register, int count) {
        LuaValue function = frame.get(register);
        int first = register + 1;
        if (count != OPEN && function instanceof Builtin builtin) {
            return builtin.run(frame.boxed(first, count), first, count);
        }
        if (count != OPEN && function instanceof Closure closure) {
            frames.push(closure).takeArguments(frame, first, count);
            return run();
        }
        return function.invoke(list(frame, first, count));
    }

    /**
     * Returns whether the callee has taken over the frame. A built-in function gets a plain call instead, so that an
     * error in {@code return redis.call(...)} can name its line. The compiler emits a return after every tail call.
     */
    private boolean tailCall(Frame frame, int register, int count) {
        if (!(frame.peek(register) instanceof Closure callee)) {
            deliver(frame, register, OPEN, call(frame, register, count));
            return false;
        }
        Varargs arguments = list(frame, register + 1, count);
        frame.end();
        frame.begin(callee);
        frame.takeArguments(arguments);
        return true;
    }

    private static Varargs list(Frame frame, int first, int count) {
        return count == OPEN ? frame.takeOpenList(first) : frame.list(first, count);
    }

    private static void deliver(Frame frame, int first, int wanted, Varargs values) {
        if (wanted == OPEN) {
            frame.open = values;
            frame.openAt = first;
        } else if (wanted == 1 && values instanceof LuaValue value && !(value instanceof LuaNil)) {
            frame.set(first, value);
        } else {
            frame.store(first, wanted, values);
        }
    }

    /** A numeric {@code for} has four registers: its counter, limit and step, and the variable that its body sees. */
    private void beginCounting(Frame frame, int counter) {
        double start = loopNumber(read(frame, counter), "initial value");
        double limit = loopNumber(read(frame, counter + 1), "limit");
        double step = loopNumber(read(frame, counter + 2), "step");
        frame.setNumber(counter, start - step);
        frame.setNumber(counter + 1, limit);
        frame.setNumber(counter + 2, step);
    }

    private static double loopNumber(LuaValue value, String role) {
        if (NumberText.coerce(value) instanceof LuaNumber number) {
            return Operators.toDouble(number);
        }
        throw ScriptError.of("'for' " + role + " must be a number");
    }

    /** Advances a numeric {@code for}, and returns whether its body is to run again. */
    private static boolean count(Frame frame, int counter) {
        double limit = frame.unboxed(counter + 1);
        double step = frame.unboxed(counter + 2);
        double next = frame.unboxed(counter) + step;
        frame.setNumber(counter, next);
        frame.setNumber(counter + 3, next);
        return step > 0 ? next <= limit : next >= limit;
    }

    /** Adds a batch of a constructor's items, which follow the table's register. A count of 0 is an open list. */
    private void setList(Frame frame, int register, int count, int batch) {
        Varargs items = list(frame, register + 1, count == 0 ? OPEN : count);
        meter.charge((long) Meter.SLOT_BYTES * items.narg());
        ((ScriptTable) frame.get(register)).setItems((batch - 1) * Lua.LFIELDS_PER_FLUSH, items);
    }

    /** The compiler rounds a constructor's size up to a tiny float, whose last three bits are the fraction. */
    private static int tableSize(int encoded) {
        int exponent = encoded >> 3;
        return exponent == 0 ? encoded : (8 + (encoded & 7)) << (exponent - 1);
    }

    private Closure newClosure(Frame frame, int index) {
        meter.charge(Meter.TABLE_BYTES);
        Prototype function = frame.closure().prototype.p[index];
        Upvalue[] upvalues = new Upvalue[function.upvalues.length];
        for (int i = 0; i < upvalues.length; i++) {
            Upvaldesc source = function.upvalues[i];
            upvalues[i] = source.instack ? frame.capture(source.idx) : frame.closure().upvalues[source.idx];
        }
        return new Closure(this, function, upvalues);
    }
}

package dev.ebb.scripting.vm;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaClosure;
import org.luaj.vm2.LuaNumber;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.UpValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.DebugLib;

/**
 * Sees each instruction before LuaJ runs it, to meter it, and to adjust its operands where LuaJ would not do as Lua 5.1
 * does.
 *
 * <p>An operand that is a variable gets a stand-in for that one instruction, and its value back before the next. That
 * is also how strings get their methods: LuaJ keeps their metatable in a static field, which is left alone.
 */
final class Hook extends DebugLib {
    /** Where an error first met Lua code, and what was wrong with the operands there, if anything. */
    record Fault(String site, String position, @Nullable String description) {
        static final Fault NONE = new Fault("", "", null);
    }

    private record Repair(UpValue variable, LuaValue value) {}

    private final Frames frames;
    private final Meter meter;
    private final LuaTable stringMethods;
    private final List<Repair> repairs = new ArrayList<>();
    private Fault fault = Fault.NONE;

    Hook(Frames frames, Meter meter, LuaTable stringMethods) {
        this.frames = frames;
        this.meter = meter;
        this.stringMethods = stringMethods;
    }

    Fault takeFault() {
        Fault taken = fault;
        fault = Fault.NONE;
        return taken;
    }

    @Override
    public void onCall(LuaClosure closure, Varargs varargs, LuaValue[] registers) {
        ImplicitArg.fill(closure.p, varargs, registers, meter);
        frames.push(new Frame(closure, registers, varargs));
    }

    @Override
    public void onReturn() {
        frames.pop();
    }

    /** LuaJ calls this once for each error, while the function that met it is still running. */
    @Override
    public String traceback(int level) {
        repair();
        Frame frame = frames.at(1);
        fault = new Fault(frame.site(), frame.position(), RuntimeErrors.describe(frame));
        return "";
    }

    @Override
    public void onInstruction(int pc, Varargs results, int top) {
        if (!repairs.isEmpty()) {
            repair();
        }
        Frame frame = frames.at(1);
        frame.pc = pc;
        meter.step();
        int instruction = frame.code[pc];
        switch (Lua.GET_OPCODE(instruction)) {
            case Lua.OP_GETTABLE, Lua.OP_SELF -> index(frame, instruction);
            case Lua.OP_GETTABUP -> indexUpvalue(frame.closure.upValues[Lua.GETARG_B(instruction)]);
            case Lua.OP_ADD, Lua.OP_SUB, Lua.OP_MUL, Lua.OP_DIV, Lua.OP_MOD, Lua.OP_POW ->
                calculate(frame, instruction, Lua.GETARG_C(instruction));
            case Lua.OP_UNM -> calculate(frame, instruction, Lua.GETARG_B(instruction));
            case Lua.OP_LT, Lua.OP_LE -> compare(frame, Lua.GETARG_B(instruction), Lua.GETARG_C(instruction));
            case Lua.OP_CONCAT -> join(frame.registers, Lua.GETARG_B(instruction), Lua.GETARG_C(instruction));
            case Lua.OP_TAILCALL -> keepFrameForBuiltin(frame, instruction);
            case Lua.OP_SETTABLE, Lua.OP_SETTABUP -> meter.charge(Meter.SLOT_BYTES);
            case Lua.OP_NEWTABLE, Lua.OP_CLOSURE -> meter.charge(Meter.TABLE_BYTES);
            case Lua.OP_SETLIST -> meter.charge((long) Meter.SLOT_BYTES * (Lua.GETARG_B(instruction) + results.narg()));
            case Lua.OP_VARARG -> meter.charge((long) Meter.SLOT_BYTES * frame.varargs.narg());
            default -> {}
        }
    }

    private void index(Frame frame, int instruction) {
        int indexed = Lua.GETARG_B(instruction);
        if (frame.registers[indexed] instanceof LuaString string) {
            int result = Lua.GETARG_A(instruction);
            standIn(frame, indexed, stringMethods, result);
            if (Lua.GET_OPCODE(instruction) == Lua.OP_SELF) {
                repairs.add(new Repair(new UpValue(frame.registers, result + 1), string));
            }
        }
    }

    private void indexUpvalue(UpValue variable) {
        if (variable.getValue() instanceof LuaString string) {
            repairs.add(new Repair(variable, string));
            variable.setValue(stringMethods);
        }
    }

    private void calculate(Frame frame, int instruction, int second) {
        int first = Lua.GETARG_B(instruction);
        if (!Strings.is(frame.operand(first)) && !Strings.is(frame.operand(second))) {
            return;
        }
        LuaValue left = NumberText.coerce(frame.operand(first));
        LuaValue right = NumberText.coerce(frame.operand(second));
        if (!left.isnil() && !right.isnil()) {
            standIn(frame, first, left, Lua.GETARG_A(instruction));
            if (second != first) {
                standIn(frame, second, right, Lua.GETARG_A(instruction));
            }
        }
    }

    /**
     * LuaJ compares bytes as signed, and Lua as unsigned. Where the results differ, one operand is replaced for this
     * instruction by a string for which LuaJ's result is the right one.
     */
    private void compare(Frame frame, int first, int second) {
        if (frame.operand(first) instanceof LuaString left && frame.operand(second) instanceof LuaString right) {
            boolean isLess = Strings.view(left).compareTo(Strings.view(right)) < 0;
            if (isLess != (left.strcmp(right) < 0)) {
                if (Lua.ISK(first)) {
                    standIn(frame, second, isLess ? left.concat(left) : LuaValue.EMPTYSTRING, -1);
                } else {
                    standIn(frame, first, isLess ? LuaValue.EMPTYSTRING : right.concat(right), -1);
                }
            }
        }
    }

    /**
     * Prepares a concatenation by turning numbers into text as Lua 5.1 does, except those that a metamethod will get.
     * The operands are in temporary registers, so they need not be restored.
     */
    private void join(LuaValue[] registers, int first, int last) {
        long bytes = Meter.SLOT_BYTES;
        for (int i = first; i <= last; i++) {
            boolean meetsText = i == last ? registers[i - 1].isstring() : registers[i + 1].isstring();
            if (meetsText && registers[i] instanceof LuaNumber) {
                registers[i] = requireNonNull(Strings.coerce(registers[i]));
            }
            bytes += Meter.textBytes(registers[i]);
        }
        meter.charge(bytes);
    }

    /**
     * Turns a tail call of a built-in function into a plain call, so that the caller's frame survives and an error in
     * {@code return redis.call(...)} can name its line. The compiler emits a return after every tail call anyway.
     */
    private static void keepFrameForBuiltin(Frame frame, int instruction) {
        if (!frame.registers[Lua.GETARG_A(instruction)].isclosure()) {
            frame.code[frame.pc] = (instruction & Lua.MASK_NOT_OP) | Lua.OP_CALL;
        }
    }

    private void standIn(Frame frame, int operand, LuaValue value, int result) {
        if (!Lua.ISK(operand)) {
            if (operand != result) {
                repairs.add(new Repair(new UpValue(frame.registers, operand), frame.registers[operand]));
            }
            frame.registers[operand] = value;
        }
    }

    private void repair() {
        for (Repair repair : repairs) {
            repair.variable.setValue(repair.value);
        }
        repairs.clear();
    }
}

package dev.ebb.scripting.vm;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;

/** Says in Lua 5.1's words why an instruction failed, and names the variable that is to blame. */
final class RuntimeErrors {
    private final Frame frame;
    private final Prototype function;

    private RuntimeErrors(Frame frame) {
        this.frame = frame;
        function = frame.closure().prototype;
    }

    /** Null if its operands are not to blame. */
    static @Nullable String describe(Frame frame) {
        return new RuntimeErrors(frame).describe(frame.closure().prototype.code[frame.pc]);
    }

    private @Nullable String describe(int instruction) {
        int a = Lua.GETARG_A(instruction);
        int b = Lua.GETARG_B(instruction);
        int c = Lua.GETARG_C(instruction);
        return switch (Lua.GET_OPCODE(instruction)) {
            case Lua.OP_GETTABLE, Lua.OP_SELF -> frame.get(b).istable() ? null : attempt("index", b);
            case Lua.OP_SETTABLE -> frame.get(a).istable() ? badKey(frame.operand(b)) : attempt("index", a);
            case Lua.OP_GETTABUP -> indexingUpvalue(b);
            case Lua.OP_SETTABUP ->
                frame.closure().upvalues[a].get().istable() ? badKey(frame.operand(b)) : indexingUpvalue(a);
            case Lua.OP_CALL, Lua.OP_TAILCALL, Lua.OP_TFORCALL -> frame.get(a).isfunction() ? null : attempt("call", a);
            case Lua.OP_ADD, Lua.OP_SUB, Lua.OP_MUL, Lua.OP_DIV, Lua.OP_MOD, Lua.OP_POW ->
                attempt(
                        "perform arithmetic on",
                        NumberText.coerce(frame.operand(b)).isnil() ? b : c);
            case Lua.OP_UNM -> attempt("perform arithmetic on", b);
            case Lua.OP_LEN -> attempt("get length of", b);
            case Lua.OP_CONCAT -> attempt("concatenate", unjoinable(b, c));
            case Lua.OP_LT, Lua.OP_LE -> comparing(frame.operand(b), frame.operand(c));
            default -> null;
        };
    }

    static String comparing(LuaValue left, LuaValue right) {
        return left.type() == right.type()
                ? "attempt to compare two " + left.typename() + " values"
                : "attempt to compare " + left.typename() + " with " + right.typename();
    }

    private static @Nullable String badKey(LuaValue key) {
        return key.isvalidkey() ? null : "table index is " + (key.isnil() ? "nil" : "NaN");
    }

    /** Strings are joined from the right, two at a time. */
    private int unjoinable(int first, int last) {
        if (!frame.get(last).isstring() && frame.get(last - 1).isstring()) {
            return last;
        }
        int index = last - 1;
        while (index > first && frame.get(index).isstring()) {
            index--;
        }
        return index;
    }

    private @Nullable String indexingUpvalue(int index) {
        LuaValue value = frame.closure().upvalues[index].get();
        return value.istable() ? null : attempt("index", upvalue(index), value);
    }

    private String attempt(String action, int operand) {
        return attempt(action, Lua.ISK(operand) ? null : nameOf(operand, frame.pc), frame.operand(operand));
    }

    private static String attempt(String action, @Nullable String name, LuaValue value) {
        String type = "a " + value.typename() + " value";
        return "attempt to " + action + " " + (name == null ? type : name + " (" + type + ")");
    }

    private @Nullable String nameOf(int register, int pc) {
        LuaString local = function.getlocalname(register + 1, pc);
        if (local != null) {
            // The compiler's own variables have names in brackets.
            return local.luaByte(0) == '(' ? null : "local '" + local + "'";
        }
        for (int at = pc - 1; at >= 0; at--) {
            int instruction = function.code[at];
            if (Lua.testAMode(Lua.GET_OPCODE(instruction)) && Lua.GETARG_A(instruction) == register) {
                return sourceOf(instruction, at);
            }
        }
        return null;
    }

    private @Nullable String sourceOf(int instruction, int pc) {
        int b = Lua.GETARG_B(instruction);
        int c = Lua.GETARG_C(instruction);
        return switch (Lua.GET_OPCODE(instruction)) {
            case Lua.OP_MOVE -> nameOf(b, pc);
            case Lua.OP_GETUPVAL -> upvalue(b);
            case Lua.OP_GETTABUP -> (function.upvalues[b].name.raweq(LuaValue.ENV) ? "global " : "field ") + key(c);
            case Lua.OP_GETTABLE -> "field " + key(c);
            case Lua.OP_SELF -> "method " + key(c);
            default -> null;
        };
    }

    private String upvalue(int index) {
        return "upvalue '" + function.upvalues[index].name + "'";
    }

    private String key(int operand) {
        return Lua.ISK(operand) && frame.operand(operand) instanceof LuaString name
                ? "'" + Strings.text(name) + "'"
                : "'?'";
    }
}

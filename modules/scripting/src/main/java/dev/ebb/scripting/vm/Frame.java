package dev.ebb.scripting.vm;

import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaClosure;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** One running Lua function. */
final class Frame {
    final LuaClosure closure;
    final int[] code;
    final LuaValue[] registers;
    final Varargs varargs;
    int pc;

    Frame(LuaClosure closure, LuaValue[] registers, Varargs varargs) {
        this.closure = closure;
        this.code = closure.p.code;
        this.registers = registers;
        this.varargs = varargs;
    }

    /** An operand that is either a register or a constant. */
    LuaValue operand(int index) {
        return Lua.ISK(index) ? closure.p.k[Lua.INDEXK(index)] : registers[index];
    }

    /** As {@code @user_script:3}. */
    String site() {
        return Strings.text(closure.p.source) + ":" + closure.p.lineinfo[pc];
    }

    /** As {@code user_script:3: }, which is how a message starts. */
    String position() {
        return site().substring(1) + ": ";
    }
}

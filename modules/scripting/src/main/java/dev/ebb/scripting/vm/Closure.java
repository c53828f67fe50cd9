package dev.ebb.scripting.vm;

import org.luaj.vm2.Prototype;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.VarArgFunction;

/** A function written in Lua: its compiled code, and the variables that it shares with the functions around it. */
public final class Closure extends VarArgFunction {
    final Prototype prototype;
    final Upvalue[] upvalues;

    private final Evaluator evaluator;

    Closure(Evaluator evaluator, Prototype prototype, Upvalue[] upvalues) {
        this.evaluator = evaluator;
        this.prototype = prototype;
        this.upvalues = upvalues;
    }

    public Prototype prototype() {
        return prototype;
    }

    @Override
    public Varargs invoke(Varargs arguments) {
        return evaluator.call(this, arguments);
    }
}

package dev.ebb.scripting.vm;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.Varargs;

/**
 * Lua 5.1's {@code arg}, which LuaJ's compiler for 5.2 lacks. In 5.1 every function that takes {@code ...} has a local of
 * that name. It is a table of the extra arguments with their count in {@code n}, or nil if the body uses {@code ...}.
 *
 * <p>The variable is {@linkplain #declare declared} in the source, on the line of the parameters, so that the compiler
 * resolves its scope and line numbers stay right. Where it has to be a table, the instruction that initializes it is
 * then {@linkplain #prepare taken out}, and each call {@linkplain #fill fills} its register instead.
 */
final class ImplicitArg {
    private static final Pattern MENTION = Pattern.compile("\\barg\\b");

    /** The tokens that delimit a list of parameters, and the strings and comments in which those mean nothing. */
    private static final Pattern TOKEN = Pattern.compile(
            String.join(
                    "|",
                    "(?:--)?\\[(=*+)\\[.*?(?:\\]\\1\\]|\\z)",
                    "--[^\\r\\n]*+",
                    "\"(?:[^\"\\\\]++|\\\\.)*+\"?",
                    "'(?:[^'\\\\]++|\\\\.)*+'?",
                    "\\w++",
                    "\\.\\.\\.",
                    "\\)"),
            Pattern.DOTALL);

    /** This compiles to exactly one instruction. Loading nil instead could be merged with the instruction after it. */
    private static final String DECLARATION = " local arg = false;";

    private static final int JUMP_TO_NEXT = Lua.OP_JMP | (Lua.MAXARG_sBx << Lua.POS_Bx);

    /** A value for {@link Prototype#is_vararg}, which is otherwise 0 or 1. */
    private static final int WANTS_TABLE = 2;

    private static final LuaString COUNT = Strings.of("n");

    private ImplicitArg() {}

    static boolean isMentionedIn(String source) {
        return source.contains("arg") && MENTION.matcher(source).find();
    }

    /** Returns the source with a declaration after each list of parameters that ends in {@code ...}. */
    static String declare(String source) {
        StringBuilder declared = new StringBuilder();
        int copied = 0;
        boolean inParameters = false;
        boolean takesVarargs = false;
        for (Matcher token = TOKEN.matcher(source); token.find(); ) {
            switch (token.group()) {
                case "function" -> inParameters = true;
                case "..." -> takesVarargs = inParameters;
                case ")" -> {
                    if (takesVarargs) {
                        declared.append(source, copied, token.end()).append(DECLARATION);
                        copied = token.end();
                    }
                    inParameters = false;
                    takesVarargs = false;
                }
                default -> {}
            }
        }
        return declared.append(source, copied, source.length()).toString();
    }

    /** Adjusts the functions nested in code that was compiled from what {@link #declare} returned. */
    static void prepare(Prototype outer) {
        for (Prototype function : outer.p) {
            if (function.is_vararg != 0) {
                if (IntStream.of(function.code).anyMatch(instruction -> Lua.GET_OPCODE(instruction) == Lua.OP_VARARG)) {
                    function.code[0] = Lua.OP_LOADNIL | (function.numparams << Lua.POS_A);
                } else {
                    function.code[0] = JUMP_TO_NEXT;
                    function.is_vararg = WANTS_TABLE;
                }
            }
            prepare(function);
        }
    }

    /** Runs at the start of every call. The variable's register is the first after those of the parameters. */
    static void fill(Frame frame, Meter meter) {
        if (frame.closure().prototype.is_vararg == WANTS_TABLE) {
            Varargs extra = frame.varargs;
            meter.charge(Meter.TABLE_BYTES + (long) Meter.SLOT_BYTES * extra.narg());
            ScriptTable table = new ScriptTable(extra.narg(), 1);
            table.setItems(0, extra);
            table.rawset(COUNT, LuaValue.valueOf(extra.narg()));
            frame.set(frame.closure().prototype.numparams, table);
        }
    }
}

package dev.ebb.scripting.run;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaValue;

/**
 * Compiled code that a client can run.
 *
 * @param name a function's name, or a script's SHA-1
 * @param flags null for a script with no shebang, which is judged by each command that it runs instead
 */
public record Script(
        Kind kind, String name, LuaValue code, @Nullable Set<ScriptFlag> flags) {
    /** Each is also the name of the command that manages its kind. */
    public enum Kind {
        SCRIPT,
        FUNCTION
    }

    boolean has(ScriptFlag flag) {
        return flags != null && flags.contains(flag);
    }
}

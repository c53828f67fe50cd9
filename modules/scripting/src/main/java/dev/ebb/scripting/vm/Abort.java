package dev.ebb.scripting.vm;

/** Ends a script whatever it does. It is an Error because every RuntimeException becomes an error that Lua can catch. */
public final class Abort extends Error {
    /** @param reply starts with its code, such as {@code ERR} */
    public Abort(String reply) {
        super(reply, null, false, false);
    }

    /** Carries a fault of the server's own past the script. */
    public Abort(RuntimeException fault) {
        super(fault);
    }
}

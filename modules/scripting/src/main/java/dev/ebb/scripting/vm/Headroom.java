package dev.ebb.scripting.vm;

/**
 * Checks that the thread's stack has room for a command. A stack overflow in Lua only ends the script, but one inside a
 * command would leave the command half done. So before a deeply nested Lua function runs a command, this recurses through as
 * much stack as a command needs, and any overflow happens here.
 */
public final class Headroom {
    /** Each level of recursion keeps eight numbers on the stack, so together they take at least 32 KiB. */
    private static final int LEVELS = 512;

    private Headroom() {}

    /** @throws StackOverflowError if there is too little */
    public static void check() {
        descend(LEVELS, 1, 2, 3, 4, 5, 6, 7);
    }

    private static long descend(long level, long a, long b, long c, long d, long e, long f, long g) {
        if (level == 0) {
            return 0;
        }
        long below = descend(level - 1, b, c, d, e, f, g, level);
        return (((((((below ^ a) + b) ^ c) + d) ^ e) + f) ^ g) + level;
    }
}

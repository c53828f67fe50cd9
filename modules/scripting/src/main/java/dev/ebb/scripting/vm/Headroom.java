package dev.ebb.scripting.vm;

/**
 * A script may overflow the thread's stack, which only ends the script. A command that did so would be left half done.
 * So before the server's own code runs below a script, this uses the room that it will need.
 */
public final class Headroom {
    /** Each keeps eight numbers on the stack, so this is at least 32 KiB. */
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

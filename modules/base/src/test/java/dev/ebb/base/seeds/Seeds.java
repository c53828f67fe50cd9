package dev.ebb.base.seeds;

import java.util.SplittableRandom;

/**
 * The seed of every test that draws at random. It is 1 in a usual build, so that the build's result depends only on the
 * code. Under {@code -Psoak} it is fresh and is printed, and {@code -Debb.seed=N} replays it.
 */
public final class Seeds {
    private static final long OF_RUN = choose();

    private Seeds() {}

    public static long ofRun() {
        return OF_RUN;
    }

    /** Every call gives the same sequence, so a test draws the same alone as among others. */
    public static SplittableRandom random() {
        return new SplittableRandom(OF_RUN);
    }

    private static long choose() {
        String given = System.getProperty("ebb.seed");
        if (given != null) {
            return Long.parseLong(given);
        }
        if (!Boolean.getBoolean("ebb.soak")) {
            return 1;
        }
        // The fuzzer takes only 32 bits, and takes 0 to mean that it may choose.
        long fresh = new SplittableRandom().nextInt(2, Integer.MAX_VALUE);
        System.out.println("Fresh seed " + fresh + ": -Debb.seed=" + fresh + " replays the tests that follow.");
        return fresh;
    }
}

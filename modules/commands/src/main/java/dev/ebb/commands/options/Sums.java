package dev.ebb.commands.options;

import dev.ebb.commands.Errors;

/** The arithmetic of counters. */
public final class Sums {
    private Sums() {}

    public static long exact(long value, long increment) {
        try {
            return Math.addExact(value, increment);
        } catch (ArithmeticException e) {
            throw Errors.of("increment or decrement would overflow");
        }
    }
}

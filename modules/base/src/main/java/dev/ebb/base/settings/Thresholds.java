package dev.ebb.base.settings;

/**
 * Chooses the sizes and counts at which the server changes its method, such as the size from which a value is big.
 *
 * <p>They are no directives: every choice must give the same results, and only speed and memory depend on it. The
 * simulation chooses tiny ones, so that a few small values reach the code that large ones would.
 */
public interface Thresholds {
    Thresholds USUAL = (name, least, usual) -> usual;

    /** Returns a number from {@code least} to {@code usual}, and the same one whenever it is given the same name. */
    int choose(String name, int least, int usual);
}

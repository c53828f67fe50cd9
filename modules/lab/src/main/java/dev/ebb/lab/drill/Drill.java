package dev.ebb.lab.drill;

import java.util.List;

/** An experiment that sets a hazard beside its remedies. */
public interface Drill {
    String name();

    /** What it shows, in a line. */
    String summary();

    /** What to learn from it and what it cannot show, for under its table. */
    String lesson();

    List<Variant> variants(Settings settings);
}

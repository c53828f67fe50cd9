package dev.ebb.lab.drill;

import java.util.List;

/** An experiment that provokes a hazard, and then repeats the same steps with each of its remedies. */
public interface Drill {
    String name();

    /** What it shows, in a line. */
    String summary();

    /** What to learn from it and what it cannot show. Reports print it under the table. */
    String lesson();

    List<Variant> variants(DrillSettings settings);

    /** Whether, given another server, it runs Ebb's own variants on Ebb for comparison, and so leaves none out. */
    default boolean comparesWithEbb() {
        return false;
    }
}

package dev.ebb.tools.sources;

/** Hears how far long work has got. It is told often, so it decides by itself when that is worth showing. */
public interface Progress {
    Progress UNSEEN = (step, done, total) -> {};

    /**
     * @param step what is being done, such as {@code Reading dump.rdb}
     * @param total in the same unit as {@code done}, or 0 if it is unknown
     */
    void report(String step, long done, long total);

    /** Hears a reason to doubt the result, though the work goes on. */
    default void warn(String message) {}
}

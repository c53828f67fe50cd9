package dev.ebb.it.harness;

/** How a process ended: its exit status, standard output and standard error. */
public record Outcome(int status, String out, String err) {
    /** A run that printed this, and no complaint. */
    public static Outcome success(String out) {
        return new Outcome(0, out, "");
    }
}

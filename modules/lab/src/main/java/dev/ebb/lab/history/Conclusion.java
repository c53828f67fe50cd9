package dev.ebb.lab.history;

/** What a judged run comes to. {@code ebb judge} and the drills on a user's code or servers share these exit statuses. */
public enum Conclusion {
    NO_VIOLATION(0),
    VIOLATION(1),
    /** No violation was found, but something went wrong that could hide one. Status 2 is left for bad input. */
    NO_VERDICT(3);

    private final int exitStatus;

    Conclusion(int exitStatus) {
        this.exitStatus = exitStatus;
    }

    /** A violation counts whatever else has gone wrong. */
    public static Conclusion of(boolean hasViolation, boolean isInDoubt) {
        if (hasViolation) {
            return VIOLATION;
        }
        return isInDoubt ? NO_VERDICT : NO_VIOLATION;
    }

    public int exitStatus() {
        return exitStatus;
    }
}

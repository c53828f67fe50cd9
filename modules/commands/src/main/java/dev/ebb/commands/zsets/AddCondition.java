package dev.ebb.commands.zsets;

/** The options of ZADD and GEOADD that decide whether a member gets a score. */
public enum AddCondition {
    NX,
    XX,
    GT,
    LT;

    /** @param oldScore NaN for a member that is absent */
    boolean allows(double oldScore, double score) {
        boolean isAbsent = Double.isNaN(oldScore);
        return switch (this) {
            case NX -> isAbsent;
            case XX -> !isAbsent;
            case GT -> isAbsent || score > oldScore;
            case LT -> isAbsent || score < oldScore;
        };
    }
}

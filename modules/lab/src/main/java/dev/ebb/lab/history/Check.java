package dev.ebb.lab.history;

/** Judges a run from its history alone. */
public interface Check {
    /** @throws InconclusiveException if the history is too thin to show either way */
    Findings judge(History history);

    default Check and(Check other) {
        return history -> judge(history).and(other.judge(history));
    }
}

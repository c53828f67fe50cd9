package dev.ebb.lab.history;

/** Thrown when a history lacks the events that a check judges, so that finding no violation would prove nothing. */
public final class InconclusiveException extends RuntimeException {
    public InconclusiveException(String lack) {
        super(lack);
    }
}

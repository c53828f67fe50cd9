package dev.ebb.lab.history;

/** A history holds nothing that could have gone wrong, so finding nothing wrong would mean nothing. */
public final class InconclusiveException extends RuntimeException {
    public InconclusiveException(String lack) {
        super(lack);
    }
}

package dev.ebb.lab.judge;

import java.io.IOException;

/** A line is not an operation. The message names the line's number and the cause. */
public final class BadLineException extends IOException {
    private final int line;
    private final String reason;

    BadLineException(int line, String reason) {
        super("line " + line + ": " + reason);
        this.line = line;
        this.reason = reason;
    }

    public int line() {
        return line;
    }

    /** The cause alone, for a caller that has its own name for the line. */
    public String reason() {
        return reason;
    }
}

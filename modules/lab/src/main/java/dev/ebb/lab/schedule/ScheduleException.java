package dev.ebb.lab.schedule;

/** Names a line of a schedule that cannot be run, and says why. */
public final class ScheduleException extends Exception {
    ScheduleException(int line, IllegalArgumentException reason) {
        super("line " + line + ": " + reason.getMessage(), reason);
    }
}

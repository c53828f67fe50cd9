package dev.ebb.commands;

/** Ends a command with an error in place of whatever it has replied so far. It must come before any change. */
public final class CommandException extends RuntimeException {
    /** @param reply starts with its code, such as {@code ERR} */
    public CommandException(String reply) {
        super(reply, null, false, false);
    }

    public String reply() {
        return String.valueOf(getMessage());
    }
}

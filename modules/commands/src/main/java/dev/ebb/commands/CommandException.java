package dev.ebb.commands;

/** Ends a command with an error in place of whatever it has replied so far. It must come before any change. */
public final class CommandException extends RuntimeException {
    /** What a replayer needs to know of an error, beyond its text. */
    enum Kind {
        GENERAL,
        /** The request has a word that the command does not understand. */
        UNKNOWN_OPTION,
        MEMORY_EXHAUSTED
    }

    private final Kind kind;

    /** @param reply starts with its code, such as {@code ERR} */
    public CommandException(String reply) {
        this(Kind.GENERAL, reply);
    }

    CommandException(Kind kind, String reply) {
        super(reply, null, false, false);
        this.kind = kind;
    }

    public String reply() {
        return String.valueOf(getMessage());
    }

    Kind kind() {
        return kind;
    }
}

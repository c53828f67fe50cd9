package dev.ebb.commands;

/** The errors that many commands share, in Redis's words, which clients match. */
public final class Errors {
    public static final String MEMORY_EXHAUSTED = "OOM the server cannot get the memory that this command needs";
    public static final String NOT_INTEGER = "value is not an integer or out of range";
    public static final String NEGATIVE = "value is out of range, must be positive";
    public static final String NOT_FLOAT = "value is not a valid float";
    public static final String OUT_OF_MEMORY = "OOM command not allowed when used memory > 'maxmemory'.";

    private Errors() {}

    /** An error with the general code, {@code ERR}. */
    public static CommandException of(String message) {
        return new CommandException("ERR " + message);
    }

    public static CommandException syntax() {
        return unknownOption("syntax error");
    }

    /** An {@code ERR} for a word that the command does not understand, which a newer server may have written. */
    public static CommandException unknownOption(String message) {
        return new CommandException(CommandException.Kind.UNKNOWN_OPTION, "ERR " + message);
    }

    static CommandException memoryExhausted() {
        return new CommandException(CommandException.Kind.MEMORY_EXHAUSTED, MEMORY_EXHAUSTED);
    }

    public static CommandException outOfRange(long min, long max) {
        return of("value is out of range, value must between " + min + " and " + max);
    }

    public static CommandException noSuchKey() {
        return of("no such key");
    }

    public static CommandException wrongType() {
        return new CommandException("WRONGTYPE Operation against a key holding the wrong kind of value");
    }

    public static CommandException wrongArity(Command command) {
        return of("wrong number of arguments for '" + command.name() + "' command");
    }

    public static CommandException invalidExpireTime(Command command) {
        return of("invalid expire time in '" + command.name() + "' command");
    }
}

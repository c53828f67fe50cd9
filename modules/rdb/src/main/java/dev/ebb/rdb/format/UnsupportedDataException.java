package dev.ebb.rdb.format;

import java.io.IOException;

/**
 * The data needs something that Ebb lacks, such as a newer format, a command or a module. Nothing suggests that it is
 * damaged, so it must not be cut or repaired: the server that wrote it can still load it.
 */
public final class UnsupportedDataException extends IOException {
    private static final long serialVersionUID = 1;

    private final String problem;

    public UnsupportedDataException(String problem) {
        this(problem, problem);
    }

    private UnsupportedDataException(String message, String problem) {
        super(message);
        this.problem = problem;
    }

    /** What Ebb lacks, without the file and the place. */
    public String problem() {
        return problem;
    }

    /** The refusal of a file, with what a person should know about it. */
    public static UnsupportedDataException ofFile(String file, long position, String problem) {
        return new UnsupportedDataException(
                file + " is unsupported, at byte " + position + ": " + problem + ". The file was left as it is",
                problem);
    }
}

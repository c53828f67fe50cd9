package dev.ebb.lab.judge;

import dev.ebb.lab.text.UserText;
import java.io.IOException;
import java.util.function.UnaryOperator;

/** A line is not an operation. The message names the line's number and the cause. */
public final class BadLineException extends IOException {
    private final int line;
    private final String problem;
    private final String quote;

    BadLineException(int line, String problem) {
        this(line, problem, "");
    }

    /** @param quote the whole of the offending text, whose start is shown after the problem */
    BadLineException(int line, String problem, String quote) {
        super("line " + line + ": " + problem + UserText.brief(quote));
        this.line = line;
        this.problem = problem;
        this.quote = quote;
    }

    public int line() {
        return line;
    }

    /**
     * The cause alone, for a caller that has its own name for the line.
     *
     * @param hideSecrets gets the quoted text before it is cut short, since half a password could not be recognized
     */
    public String reason(UnaryOperator<String> hideSecrets) {
        return problem + UserText.brief(hideSecrets.apply(quote));
    }
}

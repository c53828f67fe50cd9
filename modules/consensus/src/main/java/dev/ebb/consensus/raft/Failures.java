package dev.ebb.consensus.raft;

import java.util.Objects;

/** Futures and Ratis wrap a failure in layers that tell an operator nothing. */
public final class Failures {
    private Failures() {}

    public static Throwable cause(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause;
    }

    public static String reason(Throwable failure) {
        Throwable cause = cause(failure);
        return Objects.toString(cause.getMessage(), cause.toString());
    }
}

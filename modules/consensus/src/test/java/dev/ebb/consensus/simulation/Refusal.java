package dev.ebb.consensus.simulation;

import java.util.concurrent.CompletionException;

/** Why the model fails a request. There are many, so it is made cheap: it has no stack trace, and futures don't wrap it. */
final class Refusal extends CompletionException {
    Refusal(String reason) {
        super(reason);
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}

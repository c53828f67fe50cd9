package dev.ebb.server.clients;

import java.util.function.LongSupplier;

/** Replies leave only when all of the effect stream that they could have seen is safe. */
public final class ReplyGate {
    private LongSupplier safePosition = () -> Long.MAX_VALUE;

    /** @param position how far the effect stream is as safe as clients have been promised; read every turn */
    public void follow(LongSupplier position) {
        safePosition = position;
    }

    long safePosition() {
        return safePosition.getAsLong();
    }
}

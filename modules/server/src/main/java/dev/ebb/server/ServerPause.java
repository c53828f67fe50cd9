package dev.ebb.server;

import java.util.concurrent.CompletableFuture;

/** One pause of an embedded server's thread, as from SIGSTOP to SIGCONT. Any thread may end it. */
final class ServerPause {
    private final CompletableFuture<Void> begun = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    /** Completes once the server's thread stands still. */
    CompletableFuture<Void> begun() {
        return begun;
    }

    /** Blocks the server's thread, which calls this, until the pause has ended. */
    void hold() {
        begun.complete(null);
        ended.join();
    }

    void end() {
        ended.complete(null);
    }
}

package dev.ebb.server.warmup;

import java.util.Optional;

/** What the real server can spare for a rehearsal at present. */
interface Leeway {
    /** Whether it has had no request, and next to nothing else to do, since this was last asked. */
    boolean isIdle();

    /** Names a resource of which a rehearsal might take what the real server needs. */
    Optional<String> shortage();

    /** The time that the JIT compiler has worked so far. */
    long compilingMs();

    /** Runs a full garbage collection, which stops the real server too, for some tens of milliseconds. */
    void collectGarbage();
}

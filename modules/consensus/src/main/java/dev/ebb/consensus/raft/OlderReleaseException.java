package dev.ebb.consensus.raft;

import java.io.IOException;

/** A peer is up, but runs a release that does not know the call. */
public final class OlderReleaseException extends IOException {
    public OlderReleaseException(String peer) {
        super(peer + " runs an older release of Ebb");
    }
}

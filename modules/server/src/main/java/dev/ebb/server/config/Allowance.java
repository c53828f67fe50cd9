package dev.ebb.server.config;

import dev.ebb.commands.Peer;

/** Who may do something that is too dangerous for just any administrator. */
public enum Allowance {
    NO,
    YES,
    LOCAL;

    public boolean includes(Peer peer) {
        return this == YES || (this == LOCAL && peer.isLocal());
    }
}

package dev.ebb.server.config;

import dev.ebb.commands.Peer;

/** Which connections may use a feature, such as DEBUG, that is dangerous even in an administrator's hands. */
public enum Allowance {
    NO,
    YES,
    LOCAL;

    public boolean includes(Peer peer) {
        return this == YES || (this == LOCAL && peer.isLocal());
    }
}

package dev.ebb.sharding.protocol;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.digest.Digest;
import dev.ebb.consensus.setup.PeerAddress;

/**
 * A member of a shard, as clients are told of it.
 *
 * @param offset how far it has applied its group's log, as far as this node knows
 */
record ClusterNode(PeerAddress peer, Health health, long offset) {
    /** The words of CLUSTER SHARDS. */
    enum Health {
        ONLINE,
        LOADING,
        FAIL
    }

    /** An id follows from the address, so every node gives the same one, and none has to be stored. */
    static String idOf(PeerAddress peer) {
        return Digest.sha1Of(Slice.of(peer.name()));
    }

    String id() {
        return idOf(peer);
    }

    String host() {
        return peer.address().host();
    }

    int port() {
        return peer.address().port();
    }

    boolean hasFailed() {
        return health == Health.FAIL;
    }
}

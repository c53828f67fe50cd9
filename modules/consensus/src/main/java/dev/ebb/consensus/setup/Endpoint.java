package dev.ebb.consensus.setup;

import dev.ebb.server.plugin.Parts;
import dev.ebb.server.tls.Credentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * This node's place in the list of peers, and how its Raft port is protected.
 *
 * @param credentials for mutual TLS, or null for none
 */
public record Endpoint(Peer self, @Nullable Credentials credentials) {

    public static Endpoint of(Parts parts, ConsensusSettings settings) throws IOException {
        List<Peer> own = new ArrayList<>();
        for (Peer peer : settings.peers()) {
            if (parts.listeners()
                    .listensOn(new InetSocketAddress(
                            peer.address().host(), peer.address().port()))) {
                own.add(peer);
            }
        }
        if (own.size() != 1) {
            throw new IOException(
                    "consensus-peers must name this server once, by its port and an address that `bind` covers, but names it "
                            + own.size() + " times");
        }
        Peer self = own.get(0);
        Credentials credentials = parts.tls().credentials();
        if (credentials == null && !settings.allowsPlaintext()) {
            if (!InetAddress.getByName(self.address().host()).isLoopbackAddress()) {
                throw new IOException("Whoever reaches the Raft port " + self.raftAddress()
                        + " can read and change all data. Set tls-replication yes, with its"
                        + " certificates; or, if that whole network is trusted, consensus-allow-plaintext yes");
            }
        }
        return new Endpoint(self, credentials);
    }
}

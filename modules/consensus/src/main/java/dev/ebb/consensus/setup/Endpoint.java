package dev.ebb.consensus.setup;

import dev.ebb.server.plugin.PluginContext;
import dev.ebb.server.tls.Credentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This node's place in the list of peers, and how its Raft port is protected.
 *
 * @param credentials gives the latest ones for mutual TLS, on any thread; null for no TLS
 */
public record Endpoint(PeerAddress self, @Nullable Supplier<Credentials> credentials) {

    public static Endpoint of(PluginContext context, ConsensusSettings settings) throws IOException {
        List<PeerAddress> own = new ArrayList<>();
        for (PeerAddress peer : settings.peers()) {
            if (context.listeners()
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
        PeerAddress self = own.get(0);
        Supplier<Credentials> credentials = context.tls().secureMembers(settings.authorityFile());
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

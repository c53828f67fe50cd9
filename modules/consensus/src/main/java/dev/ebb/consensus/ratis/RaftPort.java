package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.Endpoint;
import dev.ebb.server.tls.Credentials;
import java.util.List;
import java.util.function.Supplier;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.rpc.SupportedRpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.jspecify.annotations.Nullable;

/**
 * All that this node sends to other nodes' Raft ports, and takes on its own. It is Ratis's gRPC transport, with Ebb's
 * TLS and with Ebb's own calls beside Ratis's.
 */
final class RaftPort implements ServerFactory, AutoCloseable {
    /** Ratis makes its transport from a class that a property names. This one hands it the port in the parameters. */
    static final class Type implements RpcType {
        @Override
        public String name() {
            return Type.class.getName();
        }

        @Override
        public RpcFactory newFactory(Parameters parameters) {
            return parameters.getNonNull(name(), RaftPort.class);
        }
    }

    private final LinkService service = new LinkService();
    private final List<RaftPeer> routed;
    private final @Nullable Supplier<Credentials> credentials;
    private final PeerChannels channels;
    private final RaftPortLinks links;
    private final Peers peers;

    RaftPort(Endpoint endpoint, ConsensusSettings settings) {
        routed = settings.peers().stream()
                .filter(peer -> !peer.equals(endpoint.self()))
                .map(peer -> Peers.member(peer, settings.routeTo(peer)))
                .toList();
        credentials = endpoint.credentials();
        channels = new PeerChannels(settings::routeTo, credentials);
        links = new RaftPortLinks(channels, service);
        peers = new Peers(channels);
    }

    Links links() {
        return links;
    }

    Peers peers() {
        return peers;
    }

    /** Begins a Ratis server that listens on this port. */
    RaftServer.Builder newServer(RaftProperties properties) {
        Type type = new Type();
        RaftConfigKeys.Rpc.setType(properties, type);
        Parameters parameters = new Parameters();
        parameters.put(type.name(), this, RaftPort.class);
        return RaftServer.newBuilder().setProperties(properties).setParameters(parameters);
    }

    @Override
    public RpcType getRpcType() {
        return SupportedRpcType.GRPC;
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        GrpcServicesImpl.Builder transport = GrpcServicesImpl.newBuilder()
                .setServer(server)
                .setCustomizer((builder, types) -> service.addTo(builder));
        if (credentials != null) {
            transport
                    .setServerSslContextForServer(RenewingSslContext.forListening(credentials))
                    .setServerSslContextForClient(RenewingSslContext.forDialing(credentials));
        }
        return transport.build();
    }

    @Override
    public LogAppender newLogAppender(RaftServer.Division division, LeaderState leader, FollowerInfo follower) {
        return new GrpcLogAppender(division, leader, follower);
    }

    /** Ratis keeps the first address that it is given for a peer, so this comes before the server starts. */
    void addRoutes(RaftServer server) {
        server.getServerRpc().addRaftPeers(routed);
    }

    @Override
    public void close() {
        links.close();
        channels.close();
    }
}

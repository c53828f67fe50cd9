package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.Endpoint;
import dev.ebb.server.tls.Credentials;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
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
 * TLS, its {@link FollowerFeed} and {@link AppendGuard}, and its own calls beside Ratis's.
 */
final class RatisTransport implements ServerFactory, AutoCloseable {
    /**
     * Lets Ratis use an existing {@link RatisTransport}. Ratis makes its transport through a class that a property
     * names, and this class returns the instance that {@link #newServer} has put in the parameters.
     */
    static final class Type implements RpcType {
        @Override
        public String name() {
            return Type.class.getName();
        }

        @Override
        public RpcFactory newFactory(Parameters parameters) {
            return parameters.getNonNull(name(), RatisTransport.class);
        }
    }

    private final LinkService service = new LinkService();
    private final Map<String, FollowerFeed> latestFeeds = new ConcurrentSkipListMap<>();
    private final List<RaftPeer> routed;
    private final @Nullable Supplier<Credentials> credentials;
    private final PeerChannels channels;
    private final RaftPortLinks links;
    private final Peers peers;

    RatisTransport(Endpoint endpoint, ConsensusSettings settings) {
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

    /** While this node leads, what it sends to each follower, in the order of their names. */
    List<FollowerFeed> feeds() {
        return latestFeeds.values().stream().filter(FollowerFeed::isRunning).toList();
    }

    /** Begins a Ratis server that uses this transport. */
    RaftServer.Builder newServer(RaftProperties properties) {
        Type type = new Type();
        RaftConfigKeys.Rpc.setType(properties, type);
        Parameters parameters = new Parameters();
        parameters.put(type.name(), this, RatisTransport.class);
        return RaftServer.newBuilder().setProperties(properties).setParameters(parameters);
    }

    @Override
    public RpcType getRpcType() {
        return SupportedRpcType.GRPC;
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        GrpcServicesImpl.Builder services = GrpcServicesImpl.newBuilder()
                .setServer(server)
                .setCustomizer(
                        (builder, types) -> service.addTo(builder).intercept(new AppendGuard(() -> termOf(server))));
        if (credentials != null) {
            services.setServerSslContextForServer(RenewingSslContext.forListening(credentials))
                    .setServerSslContextForClient(RenewingSslContext.forDialing(credentials));
        }
        return services.build();
    }

    @Override
    public LogAppender newLogAppender(RaftServer.Division division, LeaderState leader, FollowerInfo follower) {
        FollowerFeed feed = new FollowerFeed(division, leader, follower, peers);
        latestFeeds.put(follower.getId().toString(), feed);
        return feed;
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

    /** Ratis decides a vote, and then raises its term, under the division's lock. With no division there is no vote. */
    private static long termOf(RaftServer server) {
        try {
            RaftServer.Division own = server.getDivision(Peers.GROUP);
            synchronized (own) {
                return own.getInfo().getCurrentTerm();
            }
        } catch (IOException e) {
            return 0;
        }
    }
}

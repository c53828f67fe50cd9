package dev.ebb.consensus.ratis;

import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.server.tls.Credentials;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoop;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.apache.ratis.util.NettyUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's own connections to other nodes' Raft ports, one to each, beside those that Ratis has. Any thread may call.
 *
 * <p>A gRPC channel that has failed waits ever longer before it dials again, up to two minutes. So one that fails is
 * discarded, and the next call dials at once.
 */
final class PeerChannels implements AutoCloseable {
    /** Ratis's limit for what a Raft port takes. */
    static final int MAX_MESSAGE_BYTES = GrpcConfigKeys.MESSAGE_SIZE_MAX_DEFAULT.getSizeInt();

    private static final Logger LOG = LoggerFactory.getLogger(PeerChannels.class);

    private final Map<PeerAddress, ManagedChannel> channels = new ConcurrentHashMap<>();
    private final Map<PeerAddress, String> lastTlsFailures = new ConcurrentHashMap<>();
    private final EventLoopGroup network = NettyUtils.newEventLoopGroup("ebb-raft-links", 1, true);
    private final Function<PeerAddress, String> routes;
    private final @Nullable SslContext tls;

    /** @param routes gives the address at which this node reaches a peer's Raft port */
    PeerChannels(Function<PeerAddress, String> routes, @Nullable Supplier<Credentials> credentials) {
        this.routes = routes;
        tls = credentials == null ? null : RenewingSslContext.forDialing(credentials);
    }

    /** The one thread that does the I/O of all these channels, and runs the callbacks of their calls. */
    EventLoop loop() {
        return network.next();
    }

    ManagedChannel to(PeerAddress peer) {
        return channels.computeIfAbsent(peer, this::open);
    }

    /** Takes note of a call's failure. If the connection is to blame, only the calls under way go on using it. */
    void noteFailure(PeerAddress peer, ManagedChannel channel, Status status) {
        // With these two codes the peer has answered: it lacks the method, or Ratis has thrown an exception.
        if (status.getCode() == Status.Code.UNIMPLEMENTED || status.getCode() == Status.Code.INTERNAL) {
            return;
        }
        channels.remove(peer, channel);
        channel.shutdown();
        for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof SSLException) {
                warnOfTls(peer, String.valueOf(cause.getMessage()));
                return;
            }
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the thread to end.
    public void close() {
        channels.values().forEach(ManagedChannel::shutdownNow);
        network.shutdownGracefully(100, 1000, TimeUnit.MILLISECONDS);
    }

    private void warnOfTls(PeerAddress peer, String reason) {
        if (!reason.equals(lastTlsFailures.put(peer, reason))) {
            LOG.warn("TLS with the Raft port of {} has failed: {}", peer.name(), reason);
        }
    }

    private ManagedChannel open(PeerAddress peer) {
        NettyChannelBuilder builder = NettyChannelBuilder.forTarget("dns:///" + routes.apply(peer))
                .proxyDetector(address -> null)
                .disableRetry()
                .maxInboundMessageSize(MAX_MESSAGE_BYTES)
                .channelType(NettyUtils.getSocketChannelClass(network))
                .eventLoopGroup(network)
                .executor(loop());
        return (tls == null ? builder.usePlaintext() : builder.sslContext(tls)).build();
    }
}

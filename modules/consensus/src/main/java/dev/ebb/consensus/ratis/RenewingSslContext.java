package dev.ebb.consensus.ratis;

import dev.ebb.server.tls.Credentials;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSessionContext;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.thirdparty.io.netty.buffer.ByteBufAllocator;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ClientAuth;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.IdentityCipherSuiteFilter;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.JdkSslContext;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;

/** One end's TLS on the Raft port. gRPC keeps a context for good, so this one looks up the credentials at each handshake. */
@SuppressWarnings("deprecation") // Netty has deprecated the negotiator's type, but still requires it of a context.
final class RenewingSslContext extends SslContext {
    private final Supplier<Credentials> credentials;
    private final boolean isClient;

    private RenewingSslContext(Supplier<Credentials> credentials, boolean isClient) {
        this.credentials = credentials;
        this.isClient = isClient;
    }

    static SslContext forDialing(Supplier<Credentials> credentials) {
        return new RenewingSslContext(credentials, true);
    }

    static SslContext forListening(Supplier<Credentials> credentials) {
        return new RenewingSslContext(credentials, false);
    }

    @Override
    public boolean isClient() {
        return isClient;
    }

    @Override
    public List<String> cipherSuites() {
        return current().cipherSuites();
    }

    @Override
    public org.apache.ratis.thirdparty.io.netty.handler.ssl.ApplicationProtocolNegotiator
            applicationProtocolNegotiator() {
        return current().applicationProtocolNegotiator();
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator) {
        return current().newEngine(allocator);
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator, String peerHost, int peerPort) {
        return current().newEngine(allocator, peerHost, peerPort);
    }

    @Override
    public SSLSessionContext sessionContext() {
        return current().sessionContext();
    }

    private SslContext current() {
        Credentials now = credentials.get();
        return new JdkSslContext(
                now.context(),
                isClient,
                List.of(now.parameters().getCipherSuites()),
                IdentityCipherSuiteFilter.INSTANCE,
                GrpcUtil.ALPN,
                ClientAuth.REQUIRE,
                now.parameters().getProtocols(),
                false);
    }
}

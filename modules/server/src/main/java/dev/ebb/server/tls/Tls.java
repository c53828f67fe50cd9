package dev.ebb.server.tls;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.OptionalPath;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts the connections to {@code tls-port}, and a replica's link. Changed settings apply to new connections only.
 */
public final class Tls {
    private static final int MAX_PORT = 65_535;

    private enum ClientCertificates {
        YES,
        NO,
        OPTIONAL
    }

    private record End(SSLContext context, SSLParameters parameters) {
        SslHandler newHandler(boolean isClient) {
            SSLEngine engine = context.createSSLEngine();
            engine.setUseClientMode(isClient);
            engine.setSSLParameters(parameters);
            return isClient ? new SslHandler(engine) : new HalfClosingSslHandler(engine);
        }
    }

    private final DataFolder folder;
    private final Directive<Integer> port;
    private final Identity serverIdentity;
    private final Identity clientIdentity;
    private final Negotiation negotiation;
    private final Directive<Optional<Path>> authorityFile;
    private final Directive<Optional<Path>> authorityFolder;
    private final Directive<ClientCertificates> clientCertificates;
    private final Directive<Boolean> forReplication;
    private @Nullable End server;
    private @Nullable End client;

    public Tls(DataFolder folder, Directives directives) {
        this.folder = folder;
        port = directives
                .integer("tls-port", 0, 0, MAX_PORT, "The port for TLS. 0 is none.")
                .fixedAtStart();
        serverIdentity =
                Identity.declare(directives, "tls-", "The server's certificate, then any intermediates, in PEM.");
        clientIdentity = Identity.declare(
                directives,
                "tls-client-",
                "The certificate that a replica shows its primary, in place of `tls-cert-file`.");
        negotiation = new Negotiation(directives);
        authorityFile = directives.declare(
                "tls-ca-cert-file",
                OptionalPath.SYNTAX,
                Optional.empty(),
                "The authorities that vouch for clients and for a primary, in PEM.");
        authorityFolder = directives.declare(
                "tls-ca-cert-dir", OptionalPath.SYNTAX, Optional.empty(), "A folder of files like `tls-ca-cert-file`.");
        clientCertificates = directives.choice(
                "tls-auth-clients",
                ClientCertificates.YES,
                "Whether a client on `tls-port` has to show a certificate.");
        forReplication = directives.yesNo("tls-replication", false, "Whether a replica reaches its primary over TLS.");

        Runnable reload = this::reload;
        Stream.of(
                        serverIdentity.directives(),
                        clientIdentity.directives(),
                        negotiation.directives(),
                        Stream.<Directive<?>>of(authorityFile, authorityFolder, clientCertificates, forReplication))
                .flatMap(Function.identity())
                .forEach(directive -> directive.onEverySet(reload));
    }

    /** Whether a channel's exception was caused by what the peer sent, rather than by a fault in this server. */
    public static boolean isRefusal(Throwable failure) {
        return failure instanceof DecoderException || failure instanceof SSLException;
    }

    /** Describes a {@linkplain #isRefusal refusal} for the log. */
    public static String reason(Throwable failure) {
        Throwable cause =
                failure instanceof DecoderException ? requireNonNullElse(failure.getCause(), failure) : failure;
        // Netty's own message would show the bytes, which may be a password.
        return cause instanceof NotSslRecordException ? "it does not speak TLS" : "TLS failed: " + cause.getMessage();
    }

    public int port() {
        return port.get();
    }

    public boolean isForReplication() {
        return forReplication.get();
    }

    /** Reads the files, if anything uses TLS. A failure leaves what was read before in force. */
    public void load() throws IOException {
        if (port() == 0 && !isForReplication()) {
            return;
        }
        try {
            boolean verifies = isForReplication() || clientCertificates.get() != ClientCertificates.NO;
            if (verifies
                    && authorityFile.get().isEmpty()
                    && authorityFolder.get().isEmpty()) {
                throw new IOException(
                        "tls-auth-clients and tls-replication need tls-ca-cert-file or tls-ca-cert-dir to be set");
            }
            End newServer = endFor(serverIdentity);
            if (clientCertificates.get() == ClientCertificates.YES) {
                newServer.parameters.setNeedClientAuth(true);
            } else {
                newServer.parameters.setWantClientAuth(clientCertificates.get() == ClientCertificates.OPTIONAL);
            }
            client = endFor(clientIdentity.isGiven() ? clientIdentity : serverIdentity);
            server = newServer;
        } catch (IOException e) {
            throw new IOException("Cannot set up TLS: " + e.getMessage(), e);
        }
    }

    public ChannelHandler newServerHandler() {
        return requireNonNull(server).newHandler(false);
    }

    /** As in Redis, the primary's certificate must come from the authority, but need not bear the primary's name. */
    public ChannelHandler newClientHandler() {
        return requireNonNull(client).newHandler(true);
    }

    /** The credentials for links on which nodes authenticate each other, or null if this server uses no TLS. */
    public @Nullable Credentials credentials() throws IOException {
        if (port() == 0 && !isForReplication()) {
            return null;
        }
        if (authorityFile.get().isEmpty() && authorityFolder.get().isEmpty()) {
            throw new IOException("Nodes can vouch for each other only with tls-ca-cert-file or tls-ca-cert-dir");
        }
        return builderFor(serverIdentity).credentials();
    }

    private End endFor(Identity identity) throws IOException {
        SSLContext context = builderFor(identity).build();
        return new End(context, negotiation.parameters(context));
    }

    private TlsContextBuilder builderFor(Identity identity) throws IOException {
        TlsContextBuilder builder = new TlsContextBuilder();
        identity.addTo(builder, folder);
        if (authorityFile.get().isPresent()) {
            builder.trustFile(folder.locate(authorityFile.get().get()));
        }
        if (authorityFolder.get().isPresent()) {
            builder.trustFolder(folder.locate(authorityFolder.get().get()));
        }
        return builder;
    }

    private void reload() {
        try {
            load();
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}

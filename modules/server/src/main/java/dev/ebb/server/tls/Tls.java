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
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts the connections to {@code tls-port}, a replica's link, and the links between the members of a group. Changed
 * settings apply to new connections only.
 */
public final class Tls {
    private static final int MAX_PORT = 65_535;

    private enum ClientCertificates {
        YES,
        NO,
        OPTIONAL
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
    /** One object for all directives, so that a CONFIG SET of several reads the files once. */
    private final Runnable reload = this::reload;

    private @Nullable Credentials server;
    private @Nullable Credentials client;
    /** Null unless members use TLS. */
    private @Nullable Directive<Optional<Path>> memberAuthorityFile;

    private volatile @Nullable Credentials member;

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
        try {
            Credentials newMember = memberAuthorityFile == null ? null : loadMember(memberAuthorityFile);
            if (isOn()) {
                Credentials newServer = loadServer();
                client = credentialsFor(clientIdentity.isGiven() ? clientIdentity : serverIdentity);
                server = newServer;
            }
            member = newMember;
        } catch (IOException e) {
            throw new IOException("Cannot set up TLS: " + e.getMessage(), e);
        }
    }

    public ChannelHandler newServerHandler() {
        return new HalfClosingSslHandler(newEngine(requireNonNull(server), false));
    }

    /** As in Redis, the primary's certificate must come from the authority, but need not bear the primary's name. */
    public ChannelHandler newClientHandler() {
        return new SslHandler(newEngine(requireNonNull(client), true));
    }

    /**
     * Sets up mutual TLS between the members of a group, each of which shows its server's certificate.
     *
     * @param ownAuthorityFile if it is set, names the authorities that members trust in place of the usual ones
     * @return what gives the latest credentials to any thread, or null if no directive asks for TLS
     */
    public @Nullable Supplier<Credentials> secureMembers(Directive<Optional<Path>> ownAuthorityFile)
            throws IOException {
        if (!isOn() && ownAuthorityFile.get().isEmpty()) {
            ownAuthorityFile.checkChanges(() -> {
                if (ownAuthorityFile.get().isPresent()) {
                    throw new IllegalArgumentException("the members' links have no TLS, and only a restart adds it");
                }
            });
            return null;
        }
        memberAuthorityFile = ownAuthorityFile.onEverySet(reload);
        load();
        return () -> requireNonNull(member);
    }

    private boolean isOn() {
        return port() != 0 || isForReplication();
    }

    private boolean hasAuthority() {
        return authorityFile.get().isPresent() || authorityFolder.get().isPresent();
    }

    private Credentials loadServer() throws IOException {
        boolean verifies = isForReplication() || clientCertificates.get() != ClientCertificates.NO;
        if (verifies && !hasAuthority()) {
            throw new IOException(
                    "tls-auth-clients and tls-replication need tls-ca-cert-file or tls-ca-cert-dir to be set");
        }
        Credentials loaded = credentialsFor(serverIdentity);
        if (clientCertificates.get() == ClientCertificates.YES) {
            loaded.parameters().setNeedClientAuth(true);
        } else {
            loaded.parameters().setWantClientAuth(clientCertificates.get() == ClientCertificates.OPTIONAL);
        }
        return loaded;
    }

    private Credentials loadMember(Directive<Optional<Path>> ownAuthorityFile) throws IOException {
        TlsContextBuilder builder = new TlsContextBuilder();
        serverIdentity.addTo(builder, folder);
        if (ownAuthorityFile.get().isPresent()) {
            builder.trustFile(folder.locate(ownAuthorityFile.get().get()));
        } else if (hasAuthority()) {
            addAuthorities(builder);
        } else {
            throw new IOException("nodes can vouch for each other only with " + ownAuthorityFile.name()
                    + ", tls-ca-cert-file or tls-ca-cert-dir");
        }
        return credentialsOf(builder.buildForServersOnly());
    }

    private Credentials credentialsFor(Identity identity) throws IOException {
        TlsContextBuilder builder = new TlsContextBuilder();
        identity.addTo(builder, folder);
        addAuthorities(builder);
        return credentialsOf(builder.build());
    }

    private Credentials credentialsOf(SSLContext context) throws IOException {
        return new Credentials(context, negotiation.parameters(context));
    }

    private void addAuthorities(TlsContextBuilder builder) throws IOException {
        if (authorityFile.get().isPresent()) {
            builder.trustFile(folder.locate(authorityFile.get().get()));
        }
        if (authorityFolder.get().isPresent()) {
            builder.trustFolder(folder.locate(authorityFolder.get().get()));
        }
    }

    private static SSLEngine newEngine(Credentials credentials, boolean isClient) {
        SSLEngine engine = credentials.context().createSSLEngine();
        engine.setUseClientMode(isClient);
        engine.setSSLParameters(credentials.parameters());
        return engine;
    }

    private void reload() {
        try {
            load();
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}

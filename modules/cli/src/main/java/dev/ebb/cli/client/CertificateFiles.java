package dev.ebb.cli.client;

import dev.ebb.client.Remote;
import dev.ebb.client.ServerUrl;
import dev.ebb.server.tls.TlsContextBuilder;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The files for connections over TLS. A subclass declares the option for the private key, whose names vary. */
public abstract class CertificateFiles {
    protected static final String KEY_HELP = "The private key of --cert (default: the one in that file).";

    @Option(
            names = "--cacert",
            paramLabel = "FILE",
            description = "The CA certificate to trust (default: Java's CAs, and the host name must then match).")
    @Nullable
    Path authority;

    @Option(names = "--cert", paramLabel = "FILE", description = "The certificate to show the server.")
    @Nullable
    Path certificate;

    protected abstract @Nullable Path privateKey();

    /** The deployment at a URL. These files are used if its scheme asks for TLS. */
    public Remote remote(String url) throws IOException {
        try {
            ServerUrl parsed = ServerUrl.parse(url);
            return Remote.of(parsed, () -> newSocket(parsed.isTls()));
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    public boolean areGiven() {
        return authority != null || certificate != null;
    }

    protected void requireCertificateForKey() throws IOException {
        if (privateKey() != null && certificate == null) {
            throw new IOException("--cert-key or --key needs --cert: it names that certificate's private key");
        }
    }

    Socket newSocket(boolean isTls) throws IOException {
        requireCertificateForKey();
        Path key = privateKey();
        if (!isTls) {
            return new Socket();
        }
        TlsContextBuilder builder = new TlsContextBuilder();
        if (authority != null) {
            builder.trustFile(authority);
        }
        if (certificate != null) {
            builder.identify(certificate, key == null ? certificate : key, "");
        }
        SSLSocket socket = (SSLSocket) builder.build().getSocketFactory().createSocket();
        if (authority == null) {
            // A public CA signs certificates for anyone, so the host name must be checked as well.
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
        }
        return socket;
    }
}

package dev.ebb.cli.client;

import dev.ebb.server.tls.TlsContextBuilder;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whether a connection is encrypted, and with which files. */
final class TlsOptions {
    @Option(names = "--tls", description = "Connect over TLS.")
    boolean isEnabled;

    @Option(
            names = "--cacert",
            paramLabel = "FILE",
            description = "The CA certificate to trust (default: Java's CAs, and the host name must then match).")
    @Nullable
    Path authority;

    @Option(names = "--cert", paramLabel = "FILE", description = "The certificate to show the server.")
    @Nullable
    Path certificate;

    @Option(
            names = "--key",
            paramLabel = "FILE",
            description = "The private key of --cert (default: the one in that file).")
    @Nullable
    Path key;

    Socket newSocket() throws IOException {
        if (key != null && certificate == null) {
            throw new IOException("--key needs --cert");
        }
        if (!isEnabled) {
            if (authority != null || certificate != null) {
                throw new IOException("--cacert and --cert need --tls");
            }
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

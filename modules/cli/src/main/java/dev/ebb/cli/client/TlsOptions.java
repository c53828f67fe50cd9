package dev.ebb.cli.client;

import java.io.IOException;
import java.net.Socket;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Whether a connection is encrypted, and with which files. */
final class TlsOptions {
    @Option(names = "--tls", description = "Connect over TLS.")
    boolean isEnabled;

    @Mixin
    CertificateOptions certificates = new CertificateOptions();

    Socket newSocket() throws IOException {
        if (!isEnabled && certificates.areGiven()) {
            throw new IOException("--cacert and --cert need --tls");
        }
        return certificates.newSocket(isEnabled);
    }
}

package dev.ebb.cli.client;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The files for connections over TLS, by the names that {@code redis-cli} gives them. */
public final class CertificateOptions extends CertificateFiles {
    @Option(
            names = "--key",
            paramLabel = "FILE",
            description = "The private key of --cert (default: the one in that file).")
    @Nullable
    Path key;

    public CertificateOptions() {
        super("--key");
    }

    @Override
    protected @Nullable Path privateKey() {
        return key;
    }
}

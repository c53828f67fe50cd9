package dev.ebb.cli.client;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The files for connections over TLS, for a command in which {@code --key} can mean what it does in {@code redis-cli}. */
public class CertificateOptions extends CertificateFiles {
    @Option(
            names = {"--key", "--cert-key"},
            paramLabel = "FILE",
            description = KEY_HELP)
    @Nullable
    Path key;

    @Override
    protected @Nullable Path privateKey() {
        return key;
    }
}

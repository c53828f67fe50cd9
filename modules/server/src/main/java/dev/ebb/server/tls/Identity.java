package dev.ebb.server.tls;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.OptionalPath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The three directives that name a certificate and its key. */
record Identity(Directive<Optional<Path>> certificate, Directive<Optional<Path>> key, Directive<String> passphrase) {
    static Identity declare(Directives directives, String prefix, String certificateHelp) {
        return new Identity(
                directives.declare(prefix + "cert-file", OptionalPath.SYNTAX, Optional.empty(), certificateHelp),
                directives.declare(
                        prefix + "key-file",
                        OptionalPath.SYNTAX,
                        Optional.empty(),
                        "The private key of `" + prefix + "cert-file`, in PEM."),
                directives
                        .text(
                                prefix + "key-file-pass",
                                "",
                                "The passphrase of `" + prefix + "key-file`, if it has one.")
                        .sensitive());
    }

    Stream<Directive<?>> directives() {
        return Stream.of(certificate, key, passphrase);
    }

    boolean isGiven() {
        return certificate.get().isPresent() || key.get().isPresent();
    }

    void addTo(TlsContextBuilder builder, DataFolder folder) throws IOException {
        builder.identify(folder.locate(required(certificate)), folder.locate(required(key)), passphrase.get());
    }

    private static Path required(Directive<Optional<Path>> file) throws IOException {
        return file.get().orElseThrow(() -> new IOException(file.name() + " is not set"));
    }
}

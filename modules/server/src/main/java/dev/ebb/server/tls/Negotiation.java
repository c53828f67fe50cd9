package dev.ebb.server.tls;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import io.netty.handler.ssl.CipherSuiteConverter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** The protocols and ciphers that a handshake may agree on. */
final class Negotiation {
    private static final List<String> PROTOCOLS = List.of("TLSv1.2", "TLSv1.3");

    private final Directive<String> protocols;
    private final Directive<String> ciphers;
    private final Directive<String> suites;
    private final Directive<Boolean> prefersOwnOrder;

    Negotiation(Directives directives) {
        protocols = directives.text(
                "tls-protocols", "", "`TLSv1.2`, `TLSv1.3`, or both in one quoted word. With none, both.");
        ciphers = directives.text(
                "tls-ciphers",
                "",
                "The ciphers for TLS 1.2, by their OpenSSL names, with colons between. With none, Java's.");
        suites = directives.text(
                "tls-ciphersuites", "", "The cipher suites for TLS 1.3, with colons between. With none, Java's.");
        prefersOwnOrder = directives.yesNo(
                "tls-prefer-server-ciphers",
                false,
                "Whether the cipher is chosen by the server's order of preference, rather than the client's.");
    }

    Stream<Directive<?>> directives() {
        return Stream.of(protocols, ciphers, suites, prefersOwnOrder);
    }

    SSLParameters parameters(SSLContext context) throws IOException {
        SSLParameters parameters = context.getDefaultSSLParameters();
        // A suite for TLS 1.2 has "_WITH_" in its name, after the key exchange. One for TLS 1.3 does not.
        Map<Boolean, List<String>> byAge = Stream.of(parameters.getCipherSuites())
                .collect(Collectors.partitioningBy(suite -> suite.contains("_WITH_")));
        List<String> allowed = new ArrayList<>(choose(suites, requireNonNull(byAge.get(false)), name -> name));
        allowed.addAll(choose(
                ciphers,
                requireNonNull(byAge.get(true)),
                name -> Objects.toString(CipherSuiteConverter.toJava(name, "TLS"), name)));
        parameters.setCipherSuites(allowed.toArray(String[]::new));
        parameters.setProtocols(choose(protocols, PROTOCOLS, name -> name).toArray(String[]::new));
        parameters.setUseCipherSuitesOrder(prefersOwnOrder.get());
        return parameters;
    }

    private static List<String> choose(Directive<String> directive, List<String> known, UnaryOperator<String> javaName)
            throws IOException {
        if (directive.get().isBlank()) {
            return known;
        }
        List<String> chosen = new ArrayList<>();
        for (String name : directive.get().strip().split("[:, ]+", -1)) {
            chosen.add(known.stream()
                    .filter(javaName.apply(name)::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(() -> new IOException(directive.name() + " names '"
                            + Words.quoteIfNeeded(Slice.of(name)) + "', which is unknown or no longer safe")));
        }
        return chosen;
    }
}

package dev.ebb.server.tls;

import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;

/** The certificate that one end of a TLS connection presents, and the authorities that it trusts. */
public record Credentials(KeyManager own, TrustManager trusted) {}

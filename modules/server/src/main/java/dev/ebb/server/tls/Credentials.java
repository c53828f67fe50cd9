package dev.ebb.server.tls;

import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;

/** What one end of a TLS connection shows, and whom it trusts. */
public record Credentials(KeyManager own, TrustManager trusted) {}

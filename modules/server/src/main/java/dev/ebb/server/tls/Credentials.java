package dev.ebb.server.tls;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** What one end of a TLS connection presents and trusts, and the protocols and ciphers that it agrees to. */
public record Credentials(SSLContext context, SSLParameters parameters) {}

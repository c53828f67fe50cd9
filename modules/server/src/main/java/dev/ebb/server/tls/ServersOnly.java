package dev.ebb.server.tls;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.X509TrustManager;

/**
 * Trusts a caller only if its certificate would do for a server as well. One authority often signs for both the servers
 * and their clients, and the stated use of a certificate is then all that tells them apart.
 */
record ServersOnly(X509TrustManager authorities) implements X509TrustManager {
    /** The JDK's name for the key exchange of TLS 1.3, under which a server's key has to be one for signing. */
    private static final String ANY_KEY_EXCHANGE = "UNKNOWN";

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        authorities.checkClientTrusted(chain, authType);
        authorities.checkServerTrusted(chain, ANY_KEY_EXCHANGE);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        authorities.checkServerTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authorities.getAcceptedIssuers();
    }
}

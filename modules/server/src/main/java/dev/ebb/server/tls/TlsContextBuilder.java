package dev.ebb.server.tls;

import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Makes one end's TLS context from PEM files. Given no authority, it trusts those that the JDK does. */
public final class TlsContextBuilder {
    private static final String STORE_PASSWORD = "in memory only";

    private final List<Certificate> authorities = new ArrayList<>();
    private List<Certificate> chain = List.of();
    private @Nullable PrivateKey key;

    /** @param passphrase empty for a key that is not encrypted */
    public void identify(Path certificateFile, Path keyFile, String passphrase) throws IOException {
        chain = PemFiles.certificates(certificateFile);
        key = PemFiles.key(keyFile, passphrase, chain.get(0).getPublicKey());
    }

    public void trustFile(Path file) throws IOException {
        authorities.addAll(PemFiles.certificates(file));
    }

    void trustFolder(Path folder) throws IOException {
        List<Path> files;
        try (Stream<Path> entries = Files.list(folder)) {
            files = entries.filter(Files::isRegularFile).toList();
        } catch (IOException e) {
            throw FileErrors.explain("can't list " + folder, e);
        }
        int before = authorities.size();
        for (Path file : files) {
            authorities.addAll(PemFiles.certificatesIfAny(file));
        }
        if (authorities.size() == before) {
            throw new IOException(folder + " holds no PEM certificate");
        }
    }

    public SSLContext build() throws IOException {
        return build(UnaryOperator.identity());
    }

    /** For links on which both ends are servers, whichever of them dials. */
    SSLContext buildForServersOnly() throws IOException {
        return build(ServersOnly::new);
    }

    private SSLContext build(UnaryOperator<X509TrustManager> restriction) throws IOException {
        try {
            KeyStore own = emptyStore();
            if (key != null) {
                own.setKeyEntry("own", key, STORE_PASSWORD.toCharArray(), chain.toArray(Certificate[]::new));
            }
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(own, STORE_PASSWORD.toCharArray());

            KeyStore trusted = emptyStore();
            for (Certificate authority : authorities) {
                trusted.setCertificateEntry("authority " + trusted.size(), authority);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities.isEmpty() ? null : trusted);

            TrustManager[] restricted = {restriction.apply((X509TrustManager) trust.getTrustManagers()[0])};
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), restricted, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException("the certificates can't be used: " + e.getMessage(), e);
        }
    }

    /** A JKS store accepts a chain's certificates in any order, as openssl does. A PKCS#12 store would not. */
    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }
}

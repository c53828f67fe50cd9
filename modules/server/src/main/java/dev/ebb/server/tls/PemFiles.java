package dev.ebb.server.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.server.host.FileErrors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;

/** Reads certificates and keys as openssl writes them. One file may hold both. Each error names the file and the cause. */
final class PemFiles {
    private static final int MAX_FILE_BYTES = 16 << 20;
    private static final Pattern BLOCK = Pattern.compile("(?s)(-----BEGIN ([A-Z0-9 ]+)-----)(.*?)(-----END \\2-----)");
    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

    private PemFiles() {}

    /** Fails unless the file holds at least one. */
    static List<Certificate> certificates(Path file) throws IOException {
        List<Certificate> certificates = certificatesIfAny(file);
        if (certificates.isEmpty()) {
            throw new IOException(file + " holds no PEM certificate");
        }
        return certificates;
    }

    static List<Certificate> certificatesIfAny(Path file) throws IOException {
        List<Certificate> certificates = new ArrayList<>();
        for (PEMParser block : blocks(file, "CERTIFICATE")) {
            try {
                certificates.add(CertificateFactory.getInstance("X.509")
                        .generateCertificate(
                                new ByteArrayInputStream(block.readPemObject().getContent())));
            } catch (GeneralSecurityException | IOException | RuntimeException e) {
                throw new IOException(file + " holds a damaged certificate", e);
            }
        }
        return certificates;
    }

    /** Reads the first private key of the file, and checks that it belongs to a certificate's public key. */
    static PrivateKey key(Path file, String passphrase, PublicKey publicKey) throws IOException {
        PEMParser block = blocks(file, "PRIVATE KEY").stream()
                .findFirst()
                .orElseThrow(() -> new IOException(file + " holds no PEM private key"));
        String signature = SIGNATURES.get(publicKey.getAlgorithm());
        if (signature == null) {
            throw new IOException("the certificate for " + file + " is of type " + publicKey.getAlgorithm()
                    + ": use RSA, EC or EdDSA");
        }
        Object stored = decrypted(file, parse(file, block), passphrase);
        String mismatch = file + " is not the key of the certificate";
        try {
            PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm())
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(asPkcs8(stored, publicKey).getEncoded()));
            if (!arePair(key, publicKey, Signature.getInstance(signature))) {
                throw new IOException(mismatch);
            }
            return key;
        } catch (GeneralSecurityException e) {
            throw new IOException(mismatch, e);
        }
    }

    private static Object parse(Path file, PEMParser block) throws IOException {
        try {
            return block.readObject();
        } catch (IOException | RuntimeException e) {
            throw new IOException(file + " holds a damaged key, or one of an unknown kind", e);
        }
    }

    /** Returns a {@link PEMKeyPair} for a key in the traditional form, and a {@link PrivateKeyInfo} for one in PKCS#8. */
    private static Object decrypted(Path file, Object stored, String passphrase) throws IOException {
        if (stored instanceof PEMKeyPair || stored instanceof PrivateKeyInfo) {
            return stored;
        }
        if (passphrase.isEmpty()) {
            throw new IOException(file + " is encrypted, and no passphrase was given");
        }
        try {
            return stored instanceof PEMEncryptedKeyPair traditional
                    ? KeyDecryption.decrypt(traditional, passphrase)
                    : KeyDecryption.decrypt((PKCS8EncryptedPrivateKeyInfo) stored, passphrase);
        } catch (NoSuchAlgorithmException e) {
            throw new IOException(file + " is encrypted in an unknown way: convert it with `openssl pkcs8 -topk8`", e);
        } catch (IOException | RuntimeException e) {
            // A wrong passphrase yields random bytes, at which the padding check or the parser may fail in any way.
            throw new IOException("the passphrase is wrong for " + file, e);
        }
    }

    /** A traditional EC key may spell out its curve's parameters, but the JDK knows a curve only by the certificate's name for it. */
    private static PrivateKeyInfo asPkcs8(Object stored, PublicKey publicKey) throws IOException {
        if (stored instanceof PEMKeyPair traditional) {
            return new PrivateKeyInfo(
                    SubjectPublicKeyInfo.getInstance(publicKey.getEncoded()).getAlgorithm(),
                    traditional.getPrivateKeyInfo().parsePrivateKey());
        }
        return (PrivateKeyInfo) stored;
    }

    private static boolean arePair(PrivateKey key, PublicKey publicKey, Signature signature)
            throws GeneralSecurityException {
        signature.initSign(key);
        signature.update(publicKey.getEncoded());
        byte[] signed = signature.sign();
        signature.initVerify(publicKey);
        signature.update(publicKey.getEncoded());
        return signature.verify(signed);
    }

    /**
     * Gives each block whose label has this ending a parser of its own. One parser for the whole file would stop at a block
     * of a kind that it does not know, such as DH PARAMETERS, and would miss one that does not start a line.
     */
    private static List<PEMParser> blocks(Path file, String labelEnd) throws IOException {
        return BLOCK.matcher(read(file))
                .results()
                .filter(block -> block.group(2).endsWith(labelEnd))
                .map(block -> String.join("\n", block.group(1), tidy(block.group(3)), block.group(4)))
                .map(block -> new PEMParser(new StringReader(block)))
                .toList();
    }

    /** The parser wants its headers unindented, and Base64 that is padded and has nothing else among it. */
    private static String tidy(String body) {
        Map<Boolean, List<String>> byIsHeader =
                body.lines().map(String::strip).collect(Collectors.partitioningBy(line -> line.contains(":")));
        String digits = String.join("", byIsHeader.get(false)).replaceAll("[^A-Za-z0-9+/]", "");
        return String.join("\n", byIsHeader.get(true)) + "\n" + digits + "=".repeat(Math.floorMod(-digits.length(), 4));
    }

    private static String read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IOException("it is larger than 16 MiB");
            }
            return new String(bytes, ISO_8859_1);
        } catch (IOException e) {
            throw FileErrors.explain("can't read " + file, e);
        }
    }
}

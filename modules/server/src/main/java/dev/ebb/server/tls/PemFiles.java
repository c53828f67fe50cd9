package dev.ebb.server.tls;

import dev.ebb.server.host.FileErrors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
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

/** Reads certificates and keys as openssl writes them. One file may hold both. Each error names the file and the cause. */
final class PemFiles {
    private static final Map<String, String> SIGNATURES =
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

    private PemFiles() {}

    /** At least one. */
    static List<Certificate> certificates(Path file) throws IOException {
        List<Certificate> certificates = certificatesIfAny(file);
        if (certificates.isEmpty()) {
            throw new IOException(file + " holds no PEM certificate");
        }
        return certificates;
    }

    static List<Certificate> certificatesIfAny(Path file) throws IOException {
        List<Certificate> certificates = new ArrayList<>();
        for (PemBlock block : blocks(file, "CERTIFICATE")) {
            try {
                certificates.add(CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(block.decode())));
            } catch (GeneralSecurityException | IllegalArgumentException e) {
                throw new IOException(file + " holds a damaged certificate", e);
            }
        }
        return certificates;
    }

    /** The private key that goes with a certificate's public one. */
    static PrivateKey key(Path file, String passphrase, PublicKey mate) throws IOException {
        PemBlock block = blocks(file, "PRIVATE KEY").stream()
                .findFirst()
                .orElseThrow(() -> new IOException(file + " holds no PEM private key"));
        String signature = SIGNATURES.get(mate.getAlgorithm());
        if (signature == null) {
            throw new IOException(
                    "the certificate for " + file + " is of type " + mate.getAlgorithm() + ": use RSA, EC or EdDSA");
        }
        Der stored = decode(file, block, passphrase);
        String mismatch = file + " is not the key of the certificate";
        try {
            PrivateKey key = KeyFactory.getInstance(mate.getAlgorithm())
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(asPkcs8(block, stored, mate).toBytes()));
            if (!areMates(key, mate, Signature.getInstance(signature))) {
                throw new IOException(mismatch);
            }
            return key;
        } catch (GeneralSecurityException e) {
            throw new IOException(mismatch, e);
        }
    }

    private static Der decode(Path file, PemBlock block, String passphrase) throws IOException {
        boolean isLocked = KeyDecryption.isLocked(block);
        if (isLocked && passphrase.isEmpty()) {
            throw new IOException(file + " is encrypted, and no passphrase was given");
        }
        try {
            return Der.parse(isLocked ? KeyDecryption.unlock(block, passphrase) : block.decode());
        } catch (NoSuchAlgorithmException e) {
            throw new IOException(file + " is encrypted in an unknown way: convert it with `openssl pkcs8 -topk8`", e);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException(isLocked ? "the passphrase is wrong for " + file : file + " holds a damaged key", e);
        }
    }

    /** PKCS#8 is a version, the algorithm as the certificate names it, and the bare RSA or EC key. */
    private static Der asPkcs8(PemBlock block, Der stored, PublicKey mate) {
        if (!block.label().startsWith("RSA") && !block.label().startsWith("EC")) {
            return stored;
        }
        return Der.sequence(
                new Der(Der.INTEGER, new byte[1]),
                Der.parse(mate.getEncoded()).child(0),
                new Der(Der.OCTETS, stored.toBytes()));
    }

    private static boolean areMates(PrivateKey key, PublicKey mate, Signature signature)
            throws GeneralSecurityException {
        signature.initSign(key);
        signature.update(mate.getEncoded());
        byte[] signed = signature.sign();
        signature.initVerify(mate);
        signature.update(mate.getEncoded());
        return signature.verify(signed);
    }

    private static List<PemBlock> blocks(Path file, String labelEnd) throws IOException {
        try {
            return PemBlock.allIn(file).stream()
                    .filter(block -> block.label().endsWith(labelEnd))
                    .toList();
        } catch (IOException e) {
            throw FileErrors.explain("can't read " + file, e);
        }
    }
}

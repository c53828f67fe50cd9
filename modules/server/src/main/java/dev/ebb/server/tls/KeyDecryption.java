package dev.ebb.server.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.function.Supplier;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.BufferedBlockCipher;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.generators.PKCS5S2ParametersGenerator;
import org.bouncycastle.crypto.io.CipherInputStream;
import org.bouncycastle.crypto.util.CipherFactory;
import org.bouncycastle.crypto.util.DigestFactory;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.operator.DefaultSecretKeySizeProvider;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;

/**
 * Decrypts a private key that openssl has protected with a passphrase.
 *
 * <p>It uses BouncyCastle's own API and not its JCE provider. Oracle's JDK takes ciphers only from a provider whose jar
 * is signed, and the signature does not survive the merge into Ebb's runnable jar.
 */
final class KeyDecryption {
    private static final Map<ASN1ObjectIdentifier, Supplier<Digest>> DIGEST_OF_HMAC = Map.of(
            PKCSObjectIdentifiers.id_hmacWithSHA1, DigestFactory::createSHA1,
            PKCSObjectIdentifiers.id_hmacWithSHA224, DigestFactory::createSHA224,
            PKCSObjectIdentifiers.id_hmacWithSHA256, DigestFactory::createSHA256,
            PKCSObjectIdentifiers.id_hmacWithSHA384, DigestFactory::createSHA384,
            PKCSObjectIdentifiers.id_hmacWithSHA512, DigestFactory::createSHA512);

    private KeyDecryption() {}

    /** Decrypts openssl's traditional form, which names its cipher in a {@code DEK-Info} header. */
    static PEMKeyPair decrypt(PEMEncryptedKeyPair key, String passphrase) throws IOException, NoSuchAlgorithmException {
        if (!key.getDekAlgName().matches("(AES-\\d+|DES(-EDE3?)?|BF|RC2(-\\d+)?)(-(CBC|CFB|OFB|ECB))?")) {
            throw new NoSuchAlgorithmException(key.getDekAlgName());
        }
        // BouncyCastle takes one byte from each character, whereas openssl was given the passphrase in UTF-8.
        char[] bytes = new String(passphrase.getBytes(UTF_8), ISO_8859_1).toCharArray();
        return key.decryptKeyPair(new BcPEMDecryptorProvider(bytes));
    }

    /** Decrypts PKCS#8 under PBES2 with PBKDF2 (RFC 8018), which is what openssl writes by default. */
    static PrivateKeyInfo decrypt(PKCS8EncryptedPrivateKeyInfo key, String passphrase)
            throws IOException, NoSuchAlgorithmException {
        AlgorithmIdentifier scheme = key.getEncryptionAlgorithm();
        expect(PKCSObjectIdentifiers.id_PBES2, scheme.getAlgorithm());
        BufferedBlockCipher cipher = cipher(PBES2Parameters.getInstance(scheme.getParameters()), passphrase);
        try (InputStream plain = new CipherInputStream(new ByteArrayInputStream(key.getEncryptedData()), cipher)) {
            return PrivateKeyInfo.getInstance(plain.readAllBytes());
        }
    }

    private static BufferedBlockCipher cipher(PBES2Parameters scheme, String passphrase)
            throws NoSuchAlgorithmException {
        expect(PKCSObjectIdentifiers.id_PBKDF2, scheme.getKeyDerivationFunc().getAlgorithm());
        PBKDF2Params derivation =
                PBKDF2Params.getInstance(scheme.getKeyDerivationFunc().getParameters());
        Supplier<Digest> digest = DIGEST_OF_HMAC.get(derivation.getPrf().getAlgorithm());
        if (digest == null) {
            throw new NoSuchAlgorithmException(
                    derivation.getPrf().getAlgorithm().getId());
        }
        PKCS5S2ParametersGenerator keys = new PKCS5S2ParametersGenerator(digest.get());
        keys.init(
                passphrase.getBytes(UTF_8),
                derivation.getSalt(),
                derivation.getIterationCount().intValueExact());

        AlgorithmIdentifier algorithm = AlgorithmIdentifier.getInstance(scheme.getEncryptionScheme());
        int keyBits = DefaultSecretKeySizeProvider.INSTANCE.getKeySize(algorithm);
        try {
            return (BufferedBlockCipher)
                    CipherFactory.createContentCipher(false, keys.generateDerivedParameters(keyBits), algorithm);
        } catch (RuntimeException e) {
            throw new NoSuchAlgorithmException(algorithm.getAlgorithm().getId(), e);
        }
    }

    private static void expect(ASN1ObjectIdentifier supported, ASN1ObjectIdentifier found)
            throws NoSuchAlgorithmException {
        if (!supported.equals(found)) {
            throw new NoSuchAlgorithmException(found.getId());
        }
    }
}

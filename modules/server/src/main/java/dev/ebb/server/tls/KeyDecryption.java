package dev.ebb.server.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The two ways in which openssl locks a key with a passphrase. The JDK reads only some cases of one. */
final class KeyDecryption {
    private static final String PBES2 = "2a864886f70d01050d";
    private static final String PBKDF2 = "2a864886f70d01050c";
    private static final String HMAC_SHA1 = "2a864886f70d0207";
    private static final Map<String, String> DERIVATIONS = Map.of(
            HMAC_SHA1,
            "PBKDF2WithHmacSHA1",
            "2a864886f70d0209",
            "PBKDF2WithHmacSHA256",
            "2a864886f70d020b",
            "PBKDF2WithHmacSHA512");
    private static final int SALT_BYTES = 8;

    private enum Scheme {
        AES_128_CBC("608648016503040102", "AES", 16),
        AES_192_CBC("608648016503040116", "AES", 24),
        AES_256_CBC("60864801650304012a", "AES", 32),
        DES_EDE3_CBC("2a864886f70d0307", "DESede", 24);

        private final String identifier;
        private final String algorithm;
        private final int keyBytes;

        Scheme(String identifier, String algorithm, int keyBytes) {
            this.identifier = identifier;
            this.algorithm = algorithm;
            this.keyBytes = keyBytes;
        }

        static Scheme find(Predicate<Scheme> isIt) throws NoSuchAlgorithmException {
            return Stream.of(values()).filter(isIt).findFirst().orElseThrow(NoSuchAlgorithmException::new);
        }

        @SuppressWarnings("InsecureCryptoUsage") // The file has chosen the cipher.
        byte[] decrypt(byte[] key, byte[] iv, byte[] locked) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, 0, keyBytes, algorithm), new IvParameterSpec(iv));
            return cipher.doFinal(locked);
        }
    }

    private KeyDecryption() {}

    static boolean isLocked(PemBlock block) {
        return block.label().startsWith("ENCRYPTED") || block.header("DEK-Info").isPresent();
    }

    /** @throws NoSuchAlgorithmException if it was locked in some other way */
    static byte[] unlock(PemBlock block, String passphrase) throws GeneralSecurityException {
        Optional<String> cipherAndIv = block.header("DEK-Info");
        return cipherAndIv.isPresent()
                ? unlockTraditional(block.decode(), cipherAndIv.get(), passphrase)
                : unlockPkcs8(Der.parse(block.decode()), passphrase);
    }

    /** RFC 8018: {@code ((PBES2, ((PBKDF2, (salt, rounds, [length], [(hmac)])), (cipher, iv))), data)}. */
    private static byte[] unlockPkcs8(Der locked, String passphrase) throws GeneralSecurityException {
        Der method = locked.child(0);
        if (!method.child(0).hex().equals(PBES2)
                || !method.child(1).child(0).child(0).hex().equals(PBKDF2)) {
            throw new NoSuchAlgorithmException();
        }
        Der derivation = method.child(1).child(0).child(1);
        Der encryption = method.child(1).child(1);
        Scheme scheme =
                Scheme.find(known -> known.identifier.equals(encryption.child(0).hex()));
        String hmac = derivation.children().stream()
                .filter(Der::isSequence)
                .map(named -> named.child(0).hex())
                .findFirst()
                .orElse(HMAC_SHA1);
        PBEKeySpec recipe = new PBEKeySpec(
                passphrase.toCharArray(),
                derivation.child(0).content(),
                new BigInteger(derivation.child(1).content()).intValue(),
                scheme.keyBytes * Byte.SIZE);
        byte[] key = SecretKeyFactory.getInstance(DERIVATIONS.getOrDefault(hmac, hmac))
                .generateSecret(recipe)
                .getEncoded();
        return scheme.decrypt(
                key, encryption.child(1).content(), locked.child(1).content());
    }

    /** The key is a chain of MD5s, each of the one before, the passphrase, and the start of the IV. */
    private static byte[] unlockTraditional(byte[] locked, String cipherAndIv, String passphrase)
            throws GeneralSecurityException {
        Scheme scheme = Scheme.find(known -> cipherAndIv.startsWith(known.name().replace('_', '-') + ","));
        byte[] iv = HexFormat.of().parseHex(cipherAndIv.substring(cipherAndIv.indexOf(',') + 1));
        MessageDigest md5 = MessageDigest.getInstance("MD5");
        ByteArrayOutputStream key = new ByteArrayOutputStream();
        while (key.size() < scheme.keyBytes) {
            md5.update(passphrase.getBytes(UTF_8));
            byte[] link = md5.digest(Arrays.copyOf(iv, SALT_BYTES));
            key.writeBytes(link);
            md5.update(link);
        }
        return scheme.decrypt(key.toByteArray(), iv, locked);
    }
}

package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Certificates;
import dev.ebb.it.harness.Processes;
import dev.ebb.server.tls.TlsContextBuilder;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFilesIT {
    @RegisterExtension
    final Processes processes = new Processes();

    private final Certificates files = new Certificates(processes).issue("ec");

    @ParameterizedTest
    @CsvSource({
        "rsa:2048, pkey, PRIVATE KEY",
        "ed25519, pkey, PRIVATE KEY",
        "rsa:2048, rsa -traditional, RSA PRIVATE KEY",
        "rsa:2048, rsa -traditional -aes256, RSA PRIVATE KEY",
        "ec -pkeyopt ec_paramgen_curve:secp384r1, ec, EC PRIVATE KEY",
        "ec -pkeyopt ec_paramgen_curve:secp384r1, ec -des3, EC PRIVATE KEY",
        "rsa:2048, rsa -traditional -aes128, RSA PRIVATE KEY",
        "ec -pkeyopt ec_paramgen_curve:prime256v1, ec -aes192, EC PRIVATE KEY",
        "ec -pkeyopt ec_paramgen_curve:prime256v1, ec -no_public, EC PRIVATE KEY",
        "ec -pkeyopt ec_paramgen_curve:prime256v1, ec -param_enc explicit, EC PRIVATE KEY",
        "ed448, pkcs8 -topk8 -v2 aes128 -v2prf hmacWithSHA512, ENCRYPTED PRIVATE KEY",
        "ed25519, pkcs8 -topk8 -v2 aes192 -v2prf hmacWithSHA384, ENCRYPTED PRIVATE KEY",
        "ed25519, pkcs8 -topk8, ENCRYPTED PRIVATE KEY",
        "ed25519, pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA1, ENCRYPTED PRIVATE KEY"
    })
    void everyUsualFormOfKeyIsRead(String type, String conversion, String label) throws IOException {
        Files.writeString(files.file("passphrase"), "sésame");
        files.issue("own", type).openssl(conversion + " -in own.key -passout file:passphrase -out converted.key");

        assertThat(files.file("converted.key")).content().startsWith("-----BEGIN " + label);
        assertThatNoException().isThrownBy(() -> read("own.crt", "converted.key", "sésame"));
    }

    @Test
    void oneFileMayHoldTheKeyAndTheChainWithNotesAndWindowsLineEnds() throws IOException {
        String all = "\uFEFFRenew in May\n" + text("ec.key") + text("ec.crt") + text("ca.crt");
        Files.writeString(files.file("all.pem"), all.replace("\n", "\r\n"));

        assertThatNoException().isThrownBy(() -> read("all.pem", "all.pem", ""));
    }

    @Test
    void blocksAreFoundAmongOthersAndHoweverTheyAreLaidOut() throws IOException {
        files.openssl("ec -in ec.key -aes256 -passout pass:sesame -out locked.key");
        files.openssl("x509 -in ec.crt -addtrust serverAuth -out trusted.crt");
        String foreign = "-----BEGIN DH PARAMETERS-----\n?\n-----END DH PARAMETERS-----";
        Files.writeString(files.file("joined.pem"), foreign + text("ec.key").replace("\n", " ") + text("trusted.crt"));
        Files.writeString(files.file("indented.pem"), (text("locked.key") + text("ec.crt")).indent(4));

        assertThatNoException().isThrownBy(() -> read("joined.pem", "joined.pem", ""));
        assertThatNoException().isThrownBy(() -> read("indented.pem", "indented.pem", "sesame"));
    }

    @Test
    void base64NeedsNoPadding() throws IOException {
        // A key of this type has 73 bytes, and so its Base64 always ends in padding.
        files.issue("own", "ed448");
        assertThat(text("own.key")).contains("=");
        Files.writeString(files.file("bare.pem"), (text("own.key") + text("own.crt")).replace("=", ""));

        assertThatNoException().isThrownBy(() -> read("bare.pem", "bare.pem", ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "pkcs8 -topk8 -scrypt",
                "pkcs8 -topk8 -v1 PBE-SHA1-3DES",
                "pkcs8 -topk8 -v2 camellia128",
                "ec -camellia128",
                "ec -aes-256-ctr"
            })
    void anUnknownEncryptionIsNotBlamedOnThePassphrase(String conversion) {
        files.openssl(conversion + " -in ec.key -passout pass:sesame -out locked.key");

        assertThatThrownBy(() -> read("ec.crt", "locked.key", "sesame"))
                .hasMessageContaining("encrypted in an unknown way");
    }

    @Test
    void eachMistakeIsNamed() throws IOException {
        files.openssl("pkcs8 -topk8 -in ec.key -passout pass:sesame -out locked.key");
        Files.writeString(files.file("cut.key"), text("ec.key").replaceFirst("(?m)^.{64}\n(?=.{0,64}\n-----END)", ""));

        assertThatThrownBy(() -> read("ec.crt", "ca.key", ""))
                .hasMessageEndingWith("ca.key is not the key of the certificate");
        assertThatThrownBy(() -> read("ec.key", "ec.crt", "")).hasMessageEndingWith("ec.key holds no PEM certificate");
        assertThatThrownBy(() -> read("ec.crt", "ec.crt", "")).hasMessageEndingWith("ec.crt holds no PEM private key");
        assertThatThrownBy(() -> read("ec.crt", "cut.key", "")).hasMessageContaining("cut.key holds a damaged key");
        assertThatThrownBy(() -> read("ec.crt", "no.key", ""))
                .hasMessageEndingWith("no.key: No such file or directory");
        assertThatThrownBy(() -> read("ec.crt", "locked.key", "")).hasMessageEndingWith("no passphrase was given");
        assertThatThrownBy(() -> read("ec.crt", "locked.key", "barley"))
                .hasMessageStartingWith("the passphrase is wrong");
    }

    private String text(String name) throws IOException {
        return Files.readString(files.file(name));
    }

    private void read(String certificate, String key, String passphrase) throws IOException {
        TlsContextBuilder builder = new TlsContextBuilder();
        builder.identify(files.file(certificate), files.file(key), passphrase);
        builder.build();
    }
}

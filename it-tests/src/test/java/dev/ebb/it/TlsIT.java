package dev.ebb.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Certificates;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.server.tls.TlsContextBuilder;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

class TlsIT {
    @RegisterExtension
    final Processes processes = new Processes();

    private final Certificates files =
            new Certificates(processes).issue("server").issue("client");
    private final int tlsPort = processes.freePort();

    @Test
    void onlyClientsWithACertificateOfTheAuthorityAreServed() throws IOException {
        Server server = withFiles().start("--tls-port", "" + tlsPort);
        Certificates foreign = new Certificates(processes).issue("client");
        String large = "x".repeat(3_000_000);

        assertThatThrownBy(() -> ping(new Jedis(Loopback.HOST, tlsPort))).isInstanceOf(JedisConnectionException.class);
        assertThatThrownBy(() -> ping(connect(null))).isInstanceOf(JedisConnectionException.class);
        assertThatThrownBy(() -> ping(connect(foreign))).isInstanceOf(JedisConnectionException.class);
        try (Jedis client = connect(files)) {
            client.set("large", large);
            assertThat(client.get("large")).isEqualTo(large);
        }
        for (String address : List.of("--tls -p " + tlsPort, "-u rediss://127.0.0.1:" + tlsPort)) {
            List<String> command = new ArrayList<>(Programs.ebb(("cli " + address).split(" ")));
            command.addAll(List.of("--cacert", files.path("ca.crt"), "--cert", files.path("client.crt")));
            command.addAll(List.of("--key", files.path("client.key"), "STRLEN", "large"));
            assertThat(processes.run(command).out()).isEqualTo("3000000\n");
        }

        server.client().configSet("tls-auth-clients", "optional");
        assertThat(ping(connect(null))).isEqualTo("PONG");
        assertThatThrownBy(() -> server.client().configSet("tls-key-file", files.path("client.key")))
                .hasMessageEndingWith("is not the key of the certificate");
        assertThatThrownBy(() -> server.client().configSet("tls-protocols", "TLSv1.1"))
                .hasMessageContaining("'TLSv1.1'");
        server.client().configSet(Map.of("tls-protocols", "TLSv1.2", "tls-ciphers", "ECDHE-ECDSA-AES128-GCM-SHA256"));
        assertThat(ping(connect(null))).isEqualTo("PONG");

        Files.copy(foreign.file("ca.crt"), files.file("trusted.crt"), StandardCopyOption.REPLACE_EXISTING);
        server.client().configSet("tls-auth-clients", "yes");
        Files.copy(files.file("ca.crt"), files.file("trusted.crt"), StandardCopyOption.REPLACE_EXISTING);
        assertThatThrownBy(() -> ping(connect(files))).isInstanceOf(JedisConnectionException.class);
        server.client().configSet("tls-ca-cert-file", files.path("trusted.crt"));
        assertThat(ping(connect(files))).as("the same name is read again").isEqualTo("PONG");
    }

    @Test
    void aReplicaFollowsOverTlsOnlyAPrimaryThatItTrusts() throws IOException {
        Server primary = withFiles().start("--tls-port", "" + tlsPort);
        primary.client().set("cart", "full");
        Server replica = withFiles()
                .start(
                        "--tls-replication",
                        "yes",
                        "--replicaof",
                        Loopback.HOST,
                        "" + tlsPort,
                        "--tls-ca-cert-file",
                        new Certificates(processes).path("ca.crt"));
        Patience.await("the refusal").until(() -> replica.log().contains("TLS failed"));

        replica.client().configSet("tls-ca-cert-file", files.path("ca.crt"));
        replica.awaitSyncWith(primary);
        primary.client().set("code", "1234");

        assertThat(replica.awaitSyncWith(primary).client().mget("cart", "code")).containsExactly("full", "1234");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aClientThatSendsCloseNotifyGetsItsRepliesAndThenTheServersClose(String protocol) throws IOException {
        withFiles().start("--tls-port", "" + tlsPort, "--tls-auth-clients", "no", "--tls-protocols", protocol);
        TlsContextBuilder builder = new TlsContextBuilder();
        builder.trustFile(files.file("ca.crt"));

        // TLS is layered on a socket that it leaves open, so the server sees no FIN.
        try (Socket tcp = new Socket(Loopback.HOST, tlsPort);
                SSLSocket tls = (SSLSocket)
                        builder.build().getSocketFactory().createSocket(tcp, Loopback.HOST, tlsPort, false)) {
            tls.setSoTimeout((int) Patience.LIMIT.toMillis());
            tls.getOutputStream().write("SET k v\r\nGET k\r\n".getBytes(US_ASCII));
            tls.shutdownOutput();

            assertThat(tls.getInputStream().readAllBytes()).asString(US_ASCII).isEqualTo("+OK\r\n$1\r\nv\r\n");
        }
    }

    @Test
    void aHealthCheckThatConnectsAndLeavesDoesNoHarm() throws IOException {
        Server server = withFiles().start("--tls-port", "" + tlsPort);

        try (Socket check = new Socket(Loopback.HOST, tlsPort)) {
            check.setSoTimeout((int) Patience.LIMIT.toMillis());
            check.shutdownOutput();
            check.getInputStream().readAllBytes();
        }

        assertThat(server.client().ping()).isEqualTo("PONG");
    }

    private Server withFiles() throws IOException {
        Files.copy(files.file("ca.crt"), files.file("trusted.crt"), StandardCopyOption.REPLACE_EXISTING);
        return processes.ebb(
                "--tls-cert-file",
                files.path("server.crt"),
                "--tls-key-file",
                files.path("server.key"),
                "--tls-ca-cert-file",
                files.path("trusted.crt"));
    }

    /** With the client certificate from these files, if any. */
    @SuppressWarnings("deprecation")
    private Jedis connect(@Nullable Certificates own) throws IOException {
        TlsContextBuilder builder = new TlsContextBuilder();
        builder.trustFile(files.file("ca.crt"));
        if (own != null) {
            builder.identify(own.file("client.crt"), own.file("client.key"), "");
        }
        return new Jedis(
                new HostAndPort(Loopback.HOST, tlsPort),
                DefaultJedisClientConfig.builder()
                        .ssl(true)
                        .sslSocketFactory(builder.build().getSocketFactory())
                        .timeoutMillis((int) Patience.LIMIT.toMillis())
                        .build());
    }

    private static String ping(Jedis client) {
        try (client) {
            return client.ping();
        }
    }
}

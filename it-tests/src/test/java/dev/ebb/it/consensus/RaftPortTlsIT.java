package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Certificates;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import dev.ebb.server.tls.TlsContextBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Most of these start one member only. It listens on its Raft port, and keeps dialing the others'. */
class RaftPortTlsIT {
    private static final int PATIENCE_MS = (int) Patience.LIMIT.toMillis();

    @RegisterExtension
    final Processes processes = new Processes();

    private Certificates usual;

    @BeforeEach
    void issueCertificates() {
        usual = new Certificates(processes).issue("node").issue("peer");
    }

    @Test
    void thePortRefusesCertificatesThatAreOnlyForClients() throws IOException {
        usual.issueFor("both", "extendedKeyUsage=serverAuth,clientAuth")
                .issueFor("client", "extendedKeyUsage=clientAuth")
                .issueFor("netscape", "nsCertType=client");
        Trio trio = trioWithTls();
        startFirst(trio);
        TlsContextBuilder anonymous = new TlsContextBuilder();
        anonymous.trustFile(usual.file("ca.crt"));

        assertThat(dial(trio, contextOf(usual, "peer"))).isEqualTo("CN=node over TLSv1.3");
        assertThat(dial(trio, contextOf(usual, "both"))).isEqualTo("CN=node over TLSv1.3");
        for (SSLContext refused :
                List.of(contextOf(usual, "client"), contextOf(usual, "netscape"), anonymous.build())) {
            assertThatThrownBy(() -> dial(trio, refused)).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aRenewedCertificateAndOtherProtocolsApplyInBothDirections() throws IOException {
        Trio trio = trioWithTls();
        Server node = startFirst(trio, "--tls-protocols", "TLSv1.2");
        SSLContext peer = contextOf(usual, "peer");
        assertThat(dial(trio, peer)).isEqualTo("CN=node over TLSv1.2");
        assertThat(answer(trio, peer)).isEqualTo("CN=node over TLSv1.2");

        usual.issue("renewed");
        Files.copy(usual.file("renewed.crt"), usual.file("node.crt"), REPLACE_EXISTING);
        Files.copy(usual.file("renewed.key"), usual.file("node.key"), REPLACE_EXISTING);
        node.client().configSet("tls-cert-file", usual.path("node.crt"));
        assertThat(dial(trio, peer)).isEqualTo("CN=renewed over TLSv1.2");

        node.client().configSet("tls-protocols", "TLSv1.3");
        assertThatThrownBy(() -> node.client().configSet("tls-key-file", usual.path("peer.key")))
                .hasMessageContaining("Cannot set up TLS");
        assertThat(dial(trio, peer)).isEqualTo("CN=renewed over TLSv1.3");
        assertThat(answer(trio, peer)).isEqualTo("CN=renewed over TLSv1.3");
    }

    @Test
    void withAnAuthorityOfTheirOwnMembersTrustNoOther() throws IOException {
        Certificates members = new Certificates(processes).issue("member");
        Trio trio = trioWithTls();
        Server node = startFirst(trio, "--consensus-ca-cert-file", members.path("ca.crt"));

        assertThat(dial(trio, contextOf(members, "member"))).startsWith("CN=node");
        assertThat(answer(trio, contextOf(members, "member"))).startsWith("CN=node");
        assertThatThrownBy(() -> dial(trio, contextOf(usual, "peer"))).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> answer(trio, contextOf(usual, "peer"))).isInstanceOf(IOException.class);
        await("the reason to be logged").until(() -> node.log().contains("TLS with the Raft port of"));
    }

    @Test
    void anAuthorityCannotBeSetOnAPortThatHasNoTls() {
        Server node = startFirst(new Trio(processes));

        assertThatThrownBy(() -> node.client().configSet("consensus-ca-cert-file", usual.path("ca.crt")))
                .hasMessageContaining("only a restart");
    }

    @Tag("soak")
    @Test
    void aGroupMovesToAnotherAuthorityWhileItRuns() throws IOException {
        Certificates next = new Certificates(processes).issue("node");
        Path both = Files.writeString(
                next.file("both.crt"), Files.readString(usual.file("ca.crt")) + Files.readString(next.file("ca.crt")));
        Trio trio = new Trio(
                        processes,
                        "--tls-cert-file",
                        usual.path("node.crt"),
                        "--tls-key-file",
                        usual.path("node.key"),
                        "--consensus-ca-cert-file",
                        usual.path("ca.crt"))
                .start();
        for (Map<String, String> step : List.of(
                Map.of("consensus-ca-cert-file", both.toString()),
                Map.of("tls-cert-file", next.path("node.crt"), "tls-key-file", next.path("node.key")),
                Map.of("consensus-ca-cert-file", next.path("ca.crt")))) {
            trio.nodes().forEach(node -> node.client().configSet(step));
        }
        Server leader = trio.leader();
        leader.client().set("before", "1");
        trio.kill(leader);
        trio.leader().client().set("after", "1");
        for (String file : List.of("node.crt", "node.key", "ca.crt")) {
            Files.copy(next.file(file), usual.file(file), REPLACE_EXISTING);
        }

        trio.launch(leader);

        trio.awaitWhole();
        assertThat(leader.client().dbSize()).isEqualTo(2);
    }

    private Trio trioWithTls() {
        return new Trio(
                processes,
                "--tls-replication",
                "yes",
                "--tls-cert-file",
                usual.path("node.crt"),
                "--tls-key-file",
                usual.path("node.key"),
                "--tls-ca-cert-file",
                usual.path("ca.crt"));
    }

    private static Server startFirst(Trio trio, String... directives) {
        Server node = trio.launch(trio.nodes().get(0), directives);
        await("it to look for its peers").until(() -> node.log().contains("Not a member of the group yet"));
        return node;
    }

    /** It trusts the authority of the member under test, whichever has signed its own certificate. */
    private SSLContext contextOf(Certificates authority, String name) throws IOException {
        TlsContextBuilder builder = new TlsContextBuilder();
        builder.identify(authority.file(name + ".crt"), authority.file(name + ".key"), "");
        builder.trustFile(usual.file("ca.crt"));
        return builder.build();
    }

    /** Connects to the first member's Raft port. */
    private static String dial(Trio trio, SSLContext context) throws IOException {
        return describe((SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", raftPort(trio, 0)));
    }

    /** Stands in for the second member, until the first has dialed it. */
    private static String answer(Trio trio, SSLContext context) throws IOException {
        try (SSLServerSocket port = (SSLServerSocket) context.getServerSocketFactory()
                .createServerSocket(raftPort(trio, 1), 1, InetAddress.getLoopbackAddress())) {
            port.setNeedClientAuth(true);
            port.setSoTimeout(PATIENCE_MS);
            return describe((SSLSocket) port.accept());
        }
    }

    /** Under TLS 1.3 a refusal follows the handshake. So this waits for the first byte of HTTP/2. */
    private static String describe(SSLSocket socket) throws IOException {
        try (socket) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setApplicationProtocols(new String[] {"h2"});
            socket.setSSLParameters(parameters);
            socket.setSoTimeout(PATIENCE_MS);
            if (socket.getInputStream().read() < 0) {
                throw new IOException("the member has hung up");
            }
            return socket.getSession().getPeerPrincipal() + " over "
                    + socket.getSession().getProtocol();
        }
    }

    private static int raftPort(Trio trio, int member) {
        return Integer.parseInt(trio.peers().split(",")[member].split(":")[2]);
    }
}

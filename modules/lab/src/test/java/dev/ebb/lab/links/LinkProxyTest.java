package dev.ebb.lab.links;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.lab.cluster.Loopback;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LinkProxyTest {
    private static final String GREETING = "*3\r\n$8\r\nREPLCONF\r\n$14\r\nlistening-port\r\n$5\r\n%d\r\n";
    private static final Set<LinkEnds> LINK = Set.of(new LinkEnds("replica", "primary"));

    private final int port = Loopback.freePorts(2);
    private final List<Closeable> sockets = new ArrayList<>();
    private ServerSocket primary;
    private LinkProxy links;

    @BeforeEach
    void open() throws IOException {
        primary = new ServerSocket(0, 5, InetAddress.getByName(Loopback.HOST));
        sockets.add(primary);
        links = LinkProxy.open(List.of(
                Route.to("primary", primary.getLocalPort(), port),
                Route.to("replica", primary.getLocalPort(), port + 1)));
    }

    @AfterEach
    void close() throws IOException {
        links.close();
        for (Closeable socket : sockets) {
            socket.close();
        }
    }

    @Test
    void aCutHoldsAReplicasBytesUntilItHealsAndSparesClients() throws IOException {
        Ends replica = connect(GREETING.formatted(port + 1));
        Ends client = connect("PING\r\n");

        links.apply(LinkFaults.NONE.cutting(LINK));
        replica.called.getOutputStream().write('a');
        client.called.getOutputStream().write('b');
        assertThat(client.calling.getInputStream().read()).isEqualTo('b');
        assertThat(replica.calling.getInputStream().available()).isZero();

        links.apply(LinkFaults.NONE);
        assertThat(replica.calling.getInputStream().read()).isEqualTo('a');
    }

    @Test
    void whatANodeSentBeforeItDiedBehindACutIsLost() throws IOException {
        Ends replica = connect(GREETING.formatted(port + 1));

        links.apply(LinkFaults.NONE.cutting(LINK));
        replica.called.getOutputStream().write('a');
        replica.called.shutdownOutput();
        assertThat(replica.called.getInputStream().read()).isEqualTo(-1);
        links.apply(LinkFaults.NONE);

        assertThat(replica.calling.getInputStream().read()).isEqualTo(-1);
    }

    @Test
    void aDelayHoldsASentinelsBytesUntilItIsLifted() throws IOException {
        Ends sentinel = connect("*3\r\n$6\r\nCLIENT\r\n$7\r\nSETNAME\r\n$17\r\nsentinel-1234-cmd\r\n");
        Ends client = connect("*2\r\n$3\r\nGET\r\n$12\r\nsentinel-key\r\n");

        links.apply(
                LinkFaults.NONE.delaying(Set.of(new LinkEnds(LinkProxy.SENTINELS, "primary")), Duration.ofHours(1)));
        sentinel.calling.getOutputStream().write('a');
        client.calling.getOutputStream().write('b');
        assertThat(client.called.getInputStream().read()).isEqualTo('b');
        assertThat(sentinel.called.getInputStream().available()).isZero();

        links.apply(LinkFaults.NONE);
        assertThat(sentinel.called.getInputStream().read()).isEqualTo('a');
    }

    @Test
    void aNodeOnRedisClustersBusIsKnownByThePortInItsHeader() throws IOException {
        int announced = port + 1;
        Ends peer = connect("RCmb\0\0\10\0\0\1" + (char) (announced >> 8) + (char) (announced & 0xff));
        Ends client = connect("PING\r\n");

        links.apply(LinkFaults.NONE.cutting(LINK));
        peer.called.getOutputStream().write('a');
        client.called.getOutputStream().write('b');
        assertThat(client.calling.getInputStream().read()).isEqualTo('b');
        assertThat(peer.calling.getInputStream().available()).isZero();

        links.apply(LinkFaults.NONE);
        assertThat(peer.calling.getInputStream().read()).isEqualTo('a');
    }

    @Test
    void aTakenPortIsNamed() {
        assertThatThrownBy(() -> LinkProxy.open(List.of(Route.to("other", port + 1, port))))
                .hasMessageContaining("port " + port);
    }

    private record Ends(Socket calling, Socket called) {}

    private Ends connect(String greeting) throws IOException {
        Socket calling = new Socket(Loopback.HOST, port);
        calling.getOutputStream().write(greeting.getBytes(ISO_8859_1));
        Ends ends = new Ends(calling, primary.accept());
        for (Socket socket : List.of(ends.calling, ends.called)) {
            socket.setSoTimeout(60_000);
            sockets.add(socket);
        }
        assertThat(ends.called.getInputStream().readNBytes(greeting.length()))
                .asString(ISO_8859_1)
                .isEqualTo(greeting);
        return ends;
    }
}

package dev.ebb.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server in a JVM with little heap. */
class MemoryLimitsIT {
    private static final int MEGABYTE = 1 << 20;

    @RegisterExtension
    final Processes processes = new Processes();

    private Server server;

    @BeforeEach
    void start() {
        server = processes
                .ebb("--appendonly", "yes", "--save", "")
                .withJavaOptions("-Xmx200m")
                .start();
    }

    @Test
    void requestsThatWouldFillTheHeapTogetherCostOnlyTheirConnections() throws IOException {
        List<Socket> sockets = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            Socket socket = new Socket(Loopback.HOST, server.port());
            sockets.add(socket);
            socket.getOutputStream().write("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$100000000\r\n".getBytes(US_ASCII));
            catchThrowable(() -> socket.getOutputStream().write(new byte[8 * MEGABYTE]));
        }

        Patience.await("the refusals")
                .until(() -> server.info().number("client_query_buffer_limit_disconnections") >= 28);
        assertThat(server.client().set("k", "v")).isEqualTo("OK");
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Test
    void aScriptThatWritesMoreThanTheHeapIsStoppedAndItsLogMatchesTheData() {
        String script = "local text = string.rep('x', 1000000) for i = 1, 1000 do redis.call('SET', i, text) end";

        assertThatThrownBy(() -> server.client().eval(script)).hasMessageStartingWith("OOM");
        long keys = server.client().dbSize();
        assertThat(keys).isBetween(1L, 999L);
        assertThat(server.kill().start().client().dbSize()).isEqualTo(keys);
    }

    @Test
    void aReplyThatDoesNotFitIsRefused() {
        server.client().setrange("k", 10 * MEGABYTE, "x");

        assertThatThrownBy(
                        () -> server.client().mget(Collections.nCopies(40, "k").toArray(String[]::new)))
                .hasMessageStartingWith("OOM");
        assertThat(server.client().strlen("k")).isEqualTo(10 * MEGABYTE + 1);
    }
}

package dev.ebb.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ShutdownParams;

/** The server as a process: its limits, its signals, and what it says when it exits. */
class ProcessIT {
    private static final int OPEN_FILES = 256;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void moreClientsThanDescriptorsLeaveTheServerAbleToSave() throws IOException {
        Server server =
                processes.ebb().under("prlimit", "--nofile=" + OPEN_FILES).start();
        Jedis admin = server.client();
        List<Socket> crowd = new ArrayList<>();
        try {
            while (crowd.size() < OPEN_FILES + 50) {
                crowd.add(new Socket(Loopback.HOST, server.port()));
            }
            Socket last = crowd.get(crowd.size() - 1);
            last.setSoTimeout((int) Patience.LIMIT.toMillis());

            assertThat(new String(last.getInputStream().readAllBytes(), US_ASCII))
                    .startsWith("-ERR max number of clients");
            assertThat(admin.eval("return 1")).isEqualTo(1L);
            assertThat(admin.save()).isEqualTo("OK");
        } finally {
            for (Socket socket : crowd) {
                socket.close();
            }
        }
        assertThat(server.log()).contains("maxclients has been reduced from 10000");
        assertThatThrownBy(() -> admin.configSet("maxclients", "" + OPEN_FILES)).hasMessageContaining("try with");
    }

    @Test
    void aHangUpIsIgnoredAndEachRequestToStopIsLoggedWithItsSource() {
        Server server = processes.ebb().under("env", "--default-signal=HUP").start();

        server.signal("HUP");
        assertThat(server.client().ping()).isEqualTo("PONG");
        server.restart();
        assertThat(server.log()).contains("Shutting down on SIGTERM");

        server.client().clientSetname("deploy");
        server.client().shutdown(ShutdownParams.shutdownParams().nosave());
        assertThat(server.awaitExit()).isZero();
        assertThat(server.log()).containsPattern("Shutting down on SHUTDOWN NOSAVE from id=\\d+ addr=\\S+ name=deploy");
    }

    @Test
    void aRefusedStartIsExplainedInTheLogFileAndOnStandardError() {
        Path log = processes.newFolder().resolve("ebb.log");
        Server server = processes.ebb("--logfile", log.toString());

        assertThat(server.launch("--maxmemory", "lots").awaitExit()).isOne();
        assertThat(server.launch("--tls-port", "" + processes.freePort()).awaitExit())
                .isOne();

        assertThat(log)
                .content()
                .containsPattern("Cannot start: .*maxmemory")
                .contains("Cannot start: Cannot set up TLS");
        assertThat(server.log()).containsPattern("ebb: .*maxmemory").contains("ebb: Cannot set up TLS");
    }

    @Test
    void underAnAddressSpaceLimitTheServerStartsAndRefusesWhatDoesNotFit() {
        Server server = processes
                .ebb("--save", "")
                .under("prlimit", "--as=" + (700 << 20))
                .start();
        Jedis client = server.client();

        assertThatThrownBy(() -> {
                    for (int key = 0; key < 700; key++) {
                        client.setrange("key" + key, 1 << 20, "x");
                    }
                })
                .hasMessageStartingWith("OOM");

        assertThat(client.strlen("key0")).isEqualTo((1 << 20) + 1);
        assertThat(client.eval("return 1")).isEqualTo(1L);
    }
}

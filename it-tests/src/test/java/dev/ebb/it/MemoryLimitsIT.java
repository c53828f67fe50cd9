package dev.ebb.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Each limit in the manual, passed on a server with little heap, which lives. */
class MemoryLimitsIT {
    private static final int MEGABYTE = 1 << 20;

    @RegisterExtension
    final Processes processes = new Processes();

    private Server server;

    @BeforeEach
    void start() {
        server = processes
                .ebb(
                        "--appendonly",
                        "yes",
                        "--save",
                        "",
                        "--maxmemory-buffers",
                        "64mb",
                        "--enable-debug-command",
                        "yes")
                .withJavaOptions("-Xmx48m")
                .start();
    }

    @Test
    void requestsThatWouldFillTheBuffersTogetherCostOnlyTheirConnections() throws IOException {
        List<Socket> sockets = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            Socket socket = new Socket(Loopback.HOST, server.port());
            sockets.add(socket);
            socket.getOutputStream().write("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$100000000\r\n".getBytes(US_ASCII));
            catchThrowable(() -> socket.getOutputStream().write(new byte[8 * MEGABYTE]));
        }

        Patience.await("the refusals").until(() -> server.info().number("connected_clients") <= 1 + 64 / 8);
        assertThat(server.info().number("mem_buffers_peak")).isLessThan(70 * MEGABYTE);
        assertThat(server.client().set("k", "v")).isEqualTo("OK");
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Test
    void aScriptThatWritesMoreThanTheBuffersHoldIsStoppedAndItsLogMatchesTheData() {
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

    @Test
    void aSlowReaderThatHasStoppedSendingGetsAllOfALongReply() throws IOException {
        server.client().setrange("k", 30 * MEGABYTE, "x");
        try (Socket socket = new Socket(Loopback.HOST, server.port())) {
            socket.getOutputStream().write("GET k\r\n".getBytes(US_ASCII));
            socket.shutdownOutput();
            Patience.await("a full socket")
                    .until(() -> server.client().clientList().contains("events=rw"));

            assertThat(socket.getInputStream().readAllBytes().length).isGreaterThan(30 * MEGABYTE);
        }
    }

    @Test
    void aRequestPastALimitIsRefusedBeforeItsBytesArrive() throws IOException {
        assertThat(answerTo("*2\r\n$4\r\nECHO\r\n$536870913\r\n")).contains("invalid bulk length");
        assertThat(answerTo("*600000\r\n")).contains("invalid multibulk length");
        assertThat(answerTo("x".repeat(64 * 1024 + 1))).contains("too big inline request");
        assertThatThrownBy(() -> server.client().setrange("k", 512 * MEGABYTE, "x"))
                .hasMessageContaining("maximum allowed size");

        server.client().configSet("requirepass", "secret");
        assertThat(answerTo("*11\r\n")).contains("unauthenticated multibulk length");
        server.client().configSet("maxclients", "1");
        assertThat(answerTo("")).contains("max number of clients");
        assertThat(server.client().ping()).isEqualTo("PONG");
    }

    @Test
    void theMostWordsThatARequestMayHaveFitTheHeap() {
        String[] keys = Collections.nCopies(450_000, "k").toArray(String[]::new);
        assertThat(server.client().exists(keys)).isZero();
    }

    @Test
    void clientsPastTheirLimitsAreClosed() {
        server.client().setrange("k", MEGABYTE, "x");
        String[] keys = Collections.nCopies(400, "k").toArray(String[]::new);
        for (String limit : List.of("client-output-buffer-limit=normal 4mb 0 0", "maxmemory-clients=2mb")) {
            server.client().configSet(limit.split("=")[0], limit.split("=")[1]);
            assertThatThrownBy(() -> server.connect().mget(keys)).isInstanceOf(JedisConnectionException.class);
        }
        server.client().configSet("client-query-buffer-limit", "1mb");
        assertThatThrownBy(() -> server.connect().set("k", "x".repeat(9 * MEGABYTE)))
                .isInstanceOf(JedisConnectionException.class);

        Info info = server.info();
        assertThat(info.number("client_output_buffer_limit_disconnections")).isOne();
        assertThat(info.number("evicted_clients")).isOne();
        assertThat(info.number("client_query_buffer_limit_disconnections")).isOne();
        assertThat(info.number("mem_buffers_peak")).isLessThan(6 * MEGABYTE);
    }

    @Test
    void aClientThatWouldFillTheHeapWithWatchedKeysIsClosed() {
        String[] keys = IntStream.range(0, 200_000).mapToObj(Integer::toString).toArray(String[]::new);

        assertThatThrownBy(() -> server.connect().watch(keys)).isInstanceOf(JedisConnectionException.class);

        assertThat(server.info().number("evicted_clients")).isOne();
    }

    @Test
    void aScriptCannotAskForAReplyThatItCouldNotHold() {
        server.client().configSet("lua-memory-limit", "4mb");
        server.client().setrange("k", MEGABYTE, "x");
        String script = "local keys = {} for i = 1, 400 do keys[i] = 'k' end return redis.call('MGET', unpack(keys))";

        assertThatThrownBy(() -> server.client().eval(script)).hasMessageContaining("lua-memory-limit");
        assertThat(server.info().number("mem_buffers_peak")).isLessThan(6 * MEGABYTE);
    }

    @Test
    void aValueLargerThanTheHeapIsHeldTwiceAtMostOnItsWayInAndOut() {
        server.client().configSet("maxmemory-buffers", "0");
        byte[] value = new byte[60 * MEGABYTE];
        new Random(1).nextBytes(value);
        server.client().set(new byte[1], value);

        assertThat(Arrays.equals(server.client().get(new byte[1]), value)).isTrue();
        assertThat(server.info().number("mem_buffers_peak")).isLessThan(2L * value.length + 2 * MEGABYTE);
        assertThat((byte[]) server.client().sendCommand(() -> "DEBUG".getBytes(US_ASCII), "DIGEST"))
                .hasSize(40);
        assertThat(Arrays.equals(server.kill().start().client().get(new byte[1]), value))
                .isTrue();
    }

    @Test
    void aMonitorIsShownAWriteLargerThanTheHeap() throws IOException {
        server.client().configSet("maxmemory-buffers", "0");
        String value = "x".repeat(50 * MEGABYTE);
        try (Socket monitor = new Socket(Loopback.HOST, server.port())) {
            BufferedReader lines = new BufferedReader(new InputStreamReader(monitor.getInputStream(), US_ASCII));
            monitor.getOutputStream().write("MONITOR\r\n".getBytes(US_ASCII));
            assertThat(lines.readLine()).isEqualTo("+OK");

            assertThat(server.client().set("k", value)).isEqualTo("OK");

            assertThat(lines.readLine().endsWith("\"SET\" \"k\" \"" + value + '"'))
                    .isTrue();
        }
    }

    @Test
    void aClientGoesOnAfterAKeyThatIsTooLargeToWaitForOrToTrack() {
        server.client().configSet("maxmemory-buffers", "0");
        String half = "x".repeat(24 * MEGABYTE);

        assertThatThrownBy(() -> server.client().blpop(1, half)).hasMessageStartingWith("OOM");
        server.client().sendCommand(Protocol.Command.CLIENT, "TRACKING", "ON");
        assertThat(server.client().exists(half + half)).isFalse();
    }

    @Test
    void aPopLargerThanTheHeapRunsOrIsRefusedWhole() {
        for (int batch = 0; batch < 60; batch++) {
            String prefix = batch + "x".repeat(1000);
            server.client()
                    .sadd(
                            "set",
                            IntStream.range(0, 1000).mapToObj(i -> prefix + i).toArray(String[]::new));
        }
        server.client().configSet("maxmemory-buffers", "32mb");
        assertThatThrownBy(() -> server.client().spop("set", 55_000)).hasMessageStartingWith("OOM");
        assertThat(server.client().scard("set")).isEqualTo(60_000);

        server.client().configSet("maxmemory-buffers", "0");
        assertThat(server.client().spop("set", 55_000)).hasSize(55_000);
        assertThat(server.kill().start().client().scard("set")).isEqualTo(5000);
    }

    private String answerTo(String request) throws IOException {
        try (Socket socket = new Socket(Loopback.HOST, server.port())) {
            socket.getOutputStream().write(request.getBytes(US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), US_ASCII);
        }
    }
}

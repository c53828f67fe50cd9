package dev.ebb.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.resp.ReplyReader;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Protocol;

class ScriptingIT {
    private static final String ENDLESS = "while true do end";

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aKilledScriptsClientGoesOnWithWhatItSentMeanwhile() throws IOException {
        Server server = processes.embedded("--busy-reply-threshold", "10").start();
        try (Socket socket = send(server, "ECHO before\r\nEVAL '" + ENDLESS + "' 0\r\nECHO next\r\n")) {
            awaitBusy(server);
            socket.getOutputStream().write("ECHO meanwhile\r\n".getBytes(UTF_8));
            assertThatThrownBy(() -> server.connect().ping()).hasMessageStartingWith("BUSY");
            server.client().scriptKill();

            ReplyReader replies = new ReplyReader(socket.getInputStream());
            assertThat(replies.read().text()).isEqualTo("before");
            assertThat(replies.read().text()).startsWith("ERR Script killed by user");
            assertThat(replies.read().text()).isEqualTo("next");
            assertThat(replies.read().text()).isEqualTo("meanwhile");
        }
    }

    @Test
    void stoppingInTheMiddleOfAScriptKeepsWhatCameBeforeItAndNothingOfIt() throws IOException {
        Server server = processes
                .ebb("--busy-reply-threshold", "10", "--appendonly", "yes")
                .start();
        try (Socket socket =
                send(server, "SET before 1\r\nEVAL \"redis.call('set', 'half', 1) " + ENDLESS + "\" 0\r\n")) {
            awaitBusy(server);
            assertThatThrownBy(() -> server.client().scriptKill()).hasMessageStartingWith("UNKILLABLE");
            assertThatThrownBy(() -> server.client().sendCommand(Protocol.Command.SHUTDOWN))
                    .hasMessageStartingWith("BUSY");
            try (Socket stopper = send(server, "SHUTDOWN NOSAVE\r\n")) {
                assertThat(server.awaitExit()).isZero();
            }
        }
        assertThat(server.start().client().mget("before", "half")).containsExactly("1", null);
    }

    @Test
    void aSignalThatHasWaitedForAScriptSavesNothingAfterShutdownNosave() throws IOException {
        Server server = processes
                .ebb("--busy-reply-threshold", "10", "--save", "3600 1")
                .start();
        try (Socket socket = send(server, "EVAL \"redis.call('set', 'half', 1) " + ENDLESS + "\" 0\r\n")) {
            awaitBusy(server);
            server.signal("TERM");
            IntStream.range(0, 50).forEach(attempt -> awaitBusy(server));
            try (Socket stopper = send(server, "SHUTDOWN NOSAVE\r\n")) {
                assertThat(server.awaitExit()).isZero();
            }
        }
        assertThat(server.log()).containsOnlyOnce("Shutting down on").doesNotContain("Not shutting down");
        assertThat(server.dir().resolve("dump.rdb")).doesNotExist();
    }

    @Test
    void aReplicaAppliesNothingWhileItsScriptRuns() throws IOException {
        Server primary = processes.embedded().start();
        Server replica = processes.embedded("--busy-reply-threshold", "10").start(Processes.replicaOf(primary));
        replica.awaitSyncWith(primary);
        try (Socket socket = send(replica, "EVAL \"while not redis.call('get', 'k') do end\" 0\r\n")) {
            awaitBusy(replica);
            primary.client().set("k", "v");
            IntStream.range(0, 20).forEach(attempt -> awaitBusy(replica));
            replica.client().scriptKill();
            assertThat(new ReplyReader(socket.getInputStream()).read().text()).startsWith("ERR Script killed");
        }
        assertThat(replica.awaitSyncWith(primary).client().get("k")).isEqualTo("v");
    }

    @Test
    void librariesPassFromRedisThroughEbbToRedisAndReplaceThoseThatWereThere() {
        Server source = processes.redis().start();
        source.client().functionLoad(library("synced"));
        Server ebb = processes.restartable("--appendonly", "yes").start();
        ebb.client().functionLoad(library("dropped"));
        ebb.client().replicaof("127.0.0.1", source.port());
        ebb.awaitSyncWith(source);
        Server sink = processes.redis().start(Processes.replicaOf(ebb)).awaitSyncWith(source);
        source.client().functionLoad(library("streamed"));

        for (Server server : List.of(ebb.awaitSyncWith(source), sink.awaitSyncWith(source), ebb.restart())) {
            assertThat(server.client().functionList())
                    .extracting(library -> library.getLibraryName())
                    .containsExactlyInAnyOrder("synced", "streamed");
        }
    }

    private static String library(String name) {
        return "#!lua name=" + name + "\nredis.register_function('" + name + "', function() return 1 end)";
    }

    private static Socket send(Server server, String requests) throws IOException {
        Socket socket = new Socket("127.0.0.1", server.port());
        socket.setSoTimeout((int) Patience.LIMIT.toMillis());
        socket.getOutputStream().write(requests.getBytes(UTF_8));
        return socket;
    }

    private static void awaitBusy(Server server) {
        Patience.await("BUSY")
                .untilAsserted(
                        () -> assertThatThrownBy(() -> server.client().ping()).hasMessageStartingWith("BUSY"));
    }
}

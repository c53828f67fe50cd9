package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/** A limit on the size of a server's files stands in for a disk that fills up. */
class FullDiskIT {
    private static final String LIMIT = "100000";
    private static final String BEYOND_LIMIT = "x".repeat(200_000);

    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @ValueSource(strings = {"always", "everysec", "no"})
    void whileTheAofCannotGrowWritesAreRefusedAndReadsGoOn(String policy) {
        Server server = processes
                .ebb("--appendonly", "yes", "--appendfsync", policy, "--save", "")
                .start();
        server.client().set("kept", "1");
        Jedis queued = beginTransaction(server);
        limitFileSize(server, LIMIT);

        assertThatThrownBy(() -> server.connect().set("big", BEYOND_LIMIT))
                .isInstanceOf(JedisConnectionException.class);
        assertOnlyReadsWork(server, queued, "MISCONF Errors writing to the AOF file: ");
        assertThat(processes
                        .run(Programs.ebb("inspect", server.dir().toString()))
                        .out())
                .containsPattern("Keys +1\\b");

        limitFileSize(server, "unlimited");
        await("writing to resume").until(() -> server.info().says("aof_last_write_status", "ok"));
        server.client().set("later", "1");
        assertThat(server.kill().start().client().keys("*")).containsExactlyInAnyOrder("kept", "big", "later");
    }

    @Test
    void aSaveThatDoesNotFitKeepsTheLastFileAndStopsWritesUntilOneDoes() throws IOException {
        Server server = processes.ebb("--rdbcompression", "no").start();
        server.client().set("kept", "1");
        server.client().save();
        Path file = server.dir().resolve("dump.rdb");
        byte[] lastGood = Files.readAllBytes(file);
        server.client().set("big", BEYOND_LIMIT);
        Jedis queued = beginTransaction(server);
        limitFileSize(server, LIMIT);

        assertThatThrownBy(() -> server.client().save()).hasMessageStartingWith("ERR cannot save");
        assertOnlyReadsWork(server, queued, "MISCONF");
        assertThatThrownBy(() -> server.client().shutdown()).isInstanceOf(JedisDataException.class);
        assertThat(file).hasBinaryContent(lastGood);
        assertThat(server.dir().resolve("temp-dump.rdb")).doesNotExist();

        limitFileSize(server, "unlimited");
        server.client().save();
        server.client().set("later", "1");
        assertThat(server.restart().client().keys("*")).containsExactlyInAnyOrder("kept", "big", "later");
    }

    private static Jedis beginTransaction(Server server) {
        Jedis client = server.connect();
        client.sendCommand(Protocol.Command.MULTI);
        client.sendCommand(Protocol.Command.SET, "refused", "1");
        return client;
    }

    private static void assertOnlyReadsWork(Server server, Jedis queued, String refusal) {
        Jedis client = server.client();
        assertThatThrownBy(() -> client.set("refused", "1")).hasMessageStartingWith(refusal);
        assertThatThrownBy(() -> client.eval("redis.call('set', 'refused', 1)")).hasMessageContaining(refusal);
        assertThatThrownBy(() -> client.functionLoad("#!lua name=lib\nredis.register_function('f', pcall)"))
                .hasMessageStartingWith(refusal);
        assertThatThrownBy(() -> queued.sendCommand(Protocol.Command.EXEC)).hasMessageContaining(refusal);
        assertThat(client.mget("kept", "refused")).containsExactly("1", null);
        assertThat(client.eval("return redis.call('get', 'kept')")).isEqualTo("1");
    }

    private void limitFileSize(Server server, String bytes) {
        List<String> command =
                Programs.command(Programs.onPath("prlimit"), "--pid=" + server.pid(), "--fsize=" + bytes + ":");
        assertThat(processes.run(command).status()).isZero();
    }
}

package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Protocol;

class ServerIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void stockToolsWorkAndAShutdownThatCannotSaveLeavesTheServerRunning() throws IOException {
        Server server = processes.ebb().start();
        String port = Integer.toString(server.port());

        Outcome load = processes.run(Programs.redisTool(
                "redis-benchmark", "-p", port, "-t", "ping,incr", "-n", "2000", "-P", "8", "-c", "5", "-q"));
        assertThat(load.status()).isZero();
        String count = processes
                .run(Programs.redisTool("redis-cli", "-3", "-p", port, "GET", "counter:__rand_int__"))
                .out()
                .strip();
        assertThat(Long.parseLong(count)).isGreaterThanOrEqualTo(2000);

        Path obstacle = Files.createDirectories(server.dir().resolve("dump.rdb/in-the-way"));
        assertThatThrownBy(() -> server.connect().sendCommand(Protocol.Command.SHUTDOWN))
                .hasMessageContaining("Errors trying to SHUTDOWN");
        assertThat(server.client().get("counter:__rand_int__")).isEqualTo(count);

        Files.delete(obstacle);
        Files.delete(obstacle.getParent());
        assertThat(server.restart().client().get("counter:__rand_int__")).isEqualTo(count);
    }
}

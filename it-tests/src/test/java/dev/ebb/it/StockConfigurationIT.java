package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StockConfigurationIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void everyDirectiveThatRedisHasIsTakenAtItsDefaultWithOneWarning() throws IOException {
        Map<String, String> defaults =
                new TreeMap<>(processes.redis().start().client().configGet("*"));
        // Redis shows these in a form that it would not read itself.
        defaults.values().removeIf(String::isEmpty);
        Path file = Files.write(
                processes.newFolder().resolve("redis.conf"),
                defaults.entrySet().stream()
                        .map(entry -> entry.getKey() + " " + entry.getValue())
                        .toList());

        Server server = processes.ebb(file.toString()).start();

        assertThat(server.log().lines().filter(line -> line.contains(" warning ")))
                .singleElement()
                .asString()
                .contains("no effect in Ebb", "activedefrag, ", "daemonize, ");
        assertThat(server.client().configGet("maxmemory-policy")).containsValue("noeviction");
    }

    @Test
    void configRewriteLeavesTheLinesThatWereIgnored() throws IOException {
        Path file =
                Files.writeString(processes.newFolder().resolve("redis.conf"), "daemonize yes\r\nmaxmemory 1GB\r\n");
        Server server = processes.embedded(file.toString()).start();

        server.client().configSet("maxmemory", "2m");
        server.client().configRewrite();

        assertThat(file).content().startsWith("daemonize yes\r\nmaxmemory 2000000\r\n");
    }
}

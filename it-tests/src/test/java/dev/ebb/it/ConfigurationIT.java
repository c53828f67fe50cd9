package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ConfigurationIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aBadValueEndsTheStartAndIsNamed() throws IOException {
        Path file = Files.writeString(processes.newFolder().resolve("ebb.conf"), "hz 20\nmaxmemory lots\n");
        Server server = processes.ebb(file.toString()).launch();

        assertThat(server.awaitExit()).isEqualTo(1);
        assertThat(server.log()).contains(file + ", line 2: 'maxmemory lots': argument must be a memory value");
    }

    @Test
    void aRewrittenChangeSurvivesACrashAndOneMadeAfterwardsDoesNot() throws IOException {
        Path file = Files.writeString(processes.newFolder().resolve("ebb.conf"), "# Mine\nmaxmemory 100mb\n");
        Server server = processes.restartable(file.toString()).start();
        server.client().configSet(Map.of("maxmemory", "1gb", "maxmemory-protect", "lock:* \"a b\""));
        server.client().configRewrite();
        server.client().configSet("hz", "20");

        server.kill().start();

        assertThat(server.client().configGet("maxmemory", "*-PROTECT", "HZ", "h?", "nothing"))
                .containsOnly(
                        entry("maxmemory", "1073741824"),
                        entry("maxmemory-protect", "lock:* \"a b\""),
                        entry("HZ", "10"));
        assertThat(file).content().startsWith("# Mine\nmaxmemory 1073741824\n");
        assertThat(server.client().info("server")).contains("config_file:" + file);
    }

    @Test
    void aServerWithoutAFileKeepsItsLogAndPidfileInItsFolder() throws IOException {
        Server server =
                processes.ebb("--logfile", "ebb.log", "--pidfile", "ebb.pid").start();
        Path log = server.dir().resolve("ebb.log");
        Path pidfile = server.dir().resolve("ebb.pid");
        assertThat(pidfile).hasContent(Long.toString(server.pid()));
        assertThatThrownBy(server.client()::configRewrite)
                .hasMessage("ERR The server is running without a config file");
        assertThat(Files.move(log, log.resolveSibling("rotated.log"))).content().contains(" notice Listening on ");

        assertThat(server.terminate()).isZero();

        assertThat(log).content().endsWith(" notice Stopped\n");
        assertThat(pidfile).doesNotExist();
    }

    @Test
    void theLogLevelAndTheCountersChangeAtRunTime() {
        Server server = processes.ebb().start();
        server.client().get("absent");
        assertThat(server.client().info("stats")).contains("keyspace_misses:1");

        server.client().configResetStat();
        server.client().configSet("loglevel", "warning");

        assertThat(server.client().info("stats")).contains("keyspace_misses:0");
        assertThat(server.terminate()).isZero();
        assertThat(server.log()).contains("Listening on").doesNotContain("Stopped");
    }
}

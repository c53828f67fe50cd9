package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RenamedCommandsIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void whatAScriptWritesByANewNameReachesServersThatRenameOtherwise() {
        Server primary = processes.embedded("--appendonly", "yes").start("--rename-command", "INCR", "bump");
        Server replica = processes
                .embedded(Processes.replicaOf(primary))
                .start("--rename-command", "INCR", "")
                .awaitSyncWith(primary);

        assertThatThrownBy(() -> primary.client().eval("return redis.call('incr', 'n')"))
                .hasMessageContaining("Unknown Redis command");
        assertThat(primary.client().eval("return redis.call('bump', 'n')")).isEqualTo(1L);

        assertThat(replica.awaitSyncWith(primary).client().get("n")).isEqualTo("1");
        assertThat(primary.shutDown().start().client().incr("n")).isEqualTo(2);
    }

    @Test
    void renamesFromTheFileAndTheCommandLineSurviveARewrite() throws IOException {
        Path file = Files.writeString(processes.newFolder().resolve("ebb.conf"), "rename-command FLUSHALL \"\"\n");
        Server server = processes
                .embedded(file.toString(), "--rename-command", "KEYS", "listing")
                .start();

        server.client().configRewrite();
        server.shutDown().start();

        assertThat(Files.readAllLines(file)).contains("rename-command flushall \"\"", "rename-command keys listing");
        assertThat(server.client().configGet("rename-command")).isEmpty();
        assertThatThrownBy(() -> server.client().flushAll()).hasMessageContaining("unknown command");
        assertThatThrownBy(() -> server.client().keys("*")).hasMessageContaining("unknown command");
    }
}

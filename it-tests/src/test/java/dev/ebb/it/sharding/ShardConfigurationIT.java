package dev.ebb.it.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ShardConfigurationIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aFileWrittenForRedisClusterStartsAShardOnceItHasPeers() throws IOException {
        Path file = Files.writeString(processes.newFolder().resolve("redis.conf"), """
                cluster-enabled yes
                cluster-config-file nodes-6379.conf
                cluster-node-timeout 15000
                cluster-require-full-coverage no
                tls-cluster no
                """);
        assertThatThrownBy(processes.embedded(file.toString())::start).hasMessageContaining("needs consensus-peers");

        Server node = new ShardedCluster(processes, List.of(1), file.toString())
                .startGroups()
                .nodes()
                .get(0);

        assertThat(node.info().text("redis_mode")).isEqualTo("cluster");
        assertThat(node.log()).containsPattern("no effect in Ebb.*cluster-node-timeout");
    }

    @Test
    void aShardDoesNotStartWithLinksInTheClearIfTlsWasAskedFor() {
        assertThatThrownBy(() -> startShard("--tls-cluster", "yes")).hasMessageContaining("tls-replication yes");
    }

    @Test
    void aShardDoesNotStartWithARuleWhoseStreamMayBeElsewhere() {
        assertThatThrownBy(() -> startShard("--key-rule", "cart:*", "expired-to", "gone"))
                .hasMessageContaining("must have the same hash tag");
    }

    private void startShard(String... directives) {
        Server node = processes.embedded(directives);
        node.start("--cluster-enabled", "yes", "--consensus-peers", node.address() + ":" + processes.freePort());
    }
}

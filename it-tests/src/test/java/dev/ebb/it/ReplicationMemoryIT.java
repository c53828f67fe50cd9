package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.StreamTap;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What replication may cost in memory. */
class ReplicationMemoryIT {
    private static final int MEBIBYTE = 1 << 20;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aStalledReplicaWithNoOutputLimitIsDroppedAndItsPrimaryTakesEveryWrite() throws IOException {
        Server primary = processes
                .ebb("--maxmemory-buffers", "200mb", "--client-output-buffer-limit", "replica 0 0 0")
                .withJavaOptions("-Xmx64m")
                .start();
        String value = "x".repeat(MEBIBYTE);

        try (StreamTap stalled = new StreamTap(primary)) {
            for (int i = 0; i < 150; i++) {
                assertThat(primary.client().set("k", value)).isEqualTo("OK");
            }

            assertThat(primary.info().number("connected_slaves")).isZero();
            assertThat(primary.info().number("mem_buffers_replication")).isLessThan(2 * MEBIBYTE);
            assertThat(primary.log()).contains("there is no memory for the bytes that it has yet to be sent");
        }
    }

    @Test
    void noServerOfAChainBuffersALargeValueMoreThanTwice() {
        Server primary = processes.embedded().start();
        Server replica =
                processes.embedded(Processes.replicaOf(primary)).start().awaitSyncWith(primary);
        Server last = processes.embedded(Processes.replicaOf(replica)).start().awaitSyncWith(replica);

        primary.client().set(new byte[] {'k'}, new byte[20 * MEBIBYTE]);
        last.awaitSyncWith(primary);

        assertThat(last.client().strlen("k")).isEqualTo(20 * MEBIBYTE);
        for (Server server : List.of(primary, replica, last)) {
            assertThat(server.info().number("mem_buffers_peak")).isLessThan(45 * MEBIBYTE);
        }
    }
}

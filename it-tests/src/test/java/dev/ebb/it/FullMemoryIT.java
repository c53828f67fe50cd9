package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server with no {@code maxmemory}, whose data has grown until the JVM has no room for more. */
class FullMemoryIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void itStillSavesAndStops() {
        Server server = processes
                .ebb("--save", "3600 1")
                .withJavaOptions("-XX:MaxDirectMemorySize=48m")
                .start();
        assertThatThrownBy(() ->
                        IntStream.range(0, 100).forEach(i -> server.client().setrange("k" + i, 1 << 20, "x")))
                .hasMessageStartingWith("OOM");
        long keys = server.client().dbSize();

        assertThat(server.client().save()).isEqualTo("OK");
        assertThat(server.withJavaOptions("").restart().client().dbSize()).isEqualTo(keys);
    }
}

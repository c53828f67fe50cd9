package dev.ebb.it.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.client.Client;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.junit.EmbeddedEbb;
import java.io.File;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** It looks from a JVM of its own, which has no flags and nothing else going on. */
class LeftoversIT {
    /** Empty buffers, which wait for the collector, count as a byte each. */
    private static final long EMPTY_BUFFERS = 512;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void closingLeavesNoThreadMemoryOrFolder() {
        Outcome outcome = processes.run(Programs.command(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-Djava.io.tmpdir=" + processes.newFolder(),
                "-cp",
                System.getProperty("java.class.path"),
                LeftoversIT.class.getName()));

        assertThat(outcome.status()).as(outcome.err()).isZero();
    }

    public static void main(String[] arguments) throws IOException {
        Set<Thread> lasting = Thread.getAllStackTraces().keySet();
        File temporary = new File(System.getProperty("java.io.tmpdir"));
        long atFirst = directBytes();
        // Loading the classes takes a few small buffers for good.
        use(() -> {});
        awaitOnly(lasting);
        long before = directBytes();
        assertThat(before - atFirst).isLessThan(256 << 10);

        use(() -> {
            assertThat(directBytes() - before).isGreaterThan(15 << 20);
            assertThat(temporary).isNotEmptyDirectory();
        });
        assertThatThrownBy(() -> EmbeddedEbb.start("appendonly perhaps")).isInstanceOf(IllegalArgumentException.class);

        assertThat(temporary).isEmptyDirectory();
        awaitOnly(lasting);
        assertThat(directBytes() - before).isLessThan(EMPTY_BUFFERS);
    }

    /** It closes with a client connected, a link holding bytes back, and a snapshot under way. */
    private static void use(Runnable meanwhile) throws IOException {
        try (EmbeddedEbb ebb = EmbeddedEbb.startWithReplicas(2, "appendonly yes");
                Client client =
                        Client.connect(ebb.primary().host(), ebb.primary().port(), Patience.LIMIT)) {
            for (int i = 0; i < 100; i++) {
                client.call("SET", "key:" + i, "x".repeat(1000 * i));
            }
            client.call("SET", "large", "x".repeat(5 << 20));
            client.call("EVAL", "return redis.call('HSET', 'hash', 'field', 1)", "0");
            ebb.replicas().get(0).restart();
            ebb.awaitReplication();
            ebb.cut(ebb.primary(), ebb.replicas().get(1));
            client.call("APPEND", "large", "x".repeat(5 << 20));
            meanwhile.run();
            client.call("BGSAVE");
            ebb.close();
        }
    }

    private static void awaitOnly(Set<Thread> lasting) {
        Patience.await("the threads to end")
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(
                        () -> assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(lasting));
    }

    private static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }
}

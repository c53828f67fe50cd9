package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other tests run their servers without the optimizing compiler, and so without a warm-up. */
class WarmUpIT {
    private static final String WITH_COMPILER = "-XX:TieredStopAtLevel=4 ";

    /** The JDK keeps unconnected ones, which it uses to close files and sockets that another thread is reading. */
    private static final int SOCKETS_OF_THE_JDK = 2;

    @RegisterExtension
    final Processes processes = new Processes();

    private final Server server = processes.ebb("--loglevel", "verbose").withJavaOptions(WITH_COMPILER);

    @Test
    void itLeavesNoTrace() {
        server.start("--appendonly", "yes", "--notify-keyspace-events", "KEA");
        server.client().configResetStat();
        String[] files = server.dir().toFile().list();
        long logLines = server.log().lines().count();

        await("the warm-up to end").until(() -> server.log().contains("The warm-up"));

        assertThat(server.log().lines().skip(logLines))
                .singleElement()
                .asString()
                .containsPattern("verbose The warm-up has (ended|given up: its time is up) after [1-9]\\d* rounds");
        assertThat(server.client().info("everything").lines())
                .contains(
                        "total_commands_processed:1",
                        "total_connections_received:0",
                        "expired_keys:0",
                        "evicted_keys:0",
                        "sync_full:0",
                        "rdb_saves:0",
                        "master_repl_offset:0")
                .noneMatch(line -> line.startsWith("db0:"));
        assertThat(server.dir().toFile().list()).containsExactlyInAnyOrder(files);
        await("its threads to end").until(() -> !threads().contains("ebb-throwaway"));
        await("its sockets to close: only the listener and this client are left")
                .until(this::sockets, count -> count <= 2 + SOCKETS_OF_THE_JDK);
    }

    @Test
    void aShutdownDoesNotWaitForIt() {
        server.start();
        await("the rehearsal to begin").until(() -> threads().contains("ebb-throwaway"));

        server.stop();

        assertThat(server.log()).contains("Stopped").doesNotContain("The warm-up");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            heap          | -Xmx32m                     | --core=0
            direct memory | -XX:MaxDirectMemorySize=32m | --core=0
            address space | -Xss4m                      | --as=1610612736
            descriptors   | -Xss4m                      | --nofile=128
            """)
    void itDoesNotRunNearALimit(String resource, String javaOption, String limit) {
        server.withJavaOptions(WITH_COMPILER + javaOption)
                .under("prlimit", limit)
                .start();

        await("the warm-up to give up").until(() -> server.log().contains("The warm-up"));

        assertThat(server.log()).contains("the process is short of " + resource);
        assertThat(server.client().set("key", "value")).isEqualTo("OK");
        assertThat(server.client().save()).isEqualTo("OK");
    }

    @Test
    void anEmbeddedServerHasItOff() {
        assertThat(processes.embedded().start().client().configGet("warm-up")).containsEntry("warm-up", "no");
    }

    private List<String> threads() {
        return entriesOf("task", task -> Files.readString(task.resolve("comm")).strip());
    }

    private long sockets() {
        return entriesOf("fd", descriptor -> Files.readSymbolicLink(descriptor).toString()).stream()
                .filter(target -> target.startsWith("socket:"))
                .count();
    }

    private interface Reading {
        String of(Path entry) throws IOException;
    }

    private List<String> entriesOf(String folder, Reading reading) {
        return Stream.of(new File("/proc/" + server.pid(), folder).listFiles())
                .map(entry -> {
                    try {
                        return reading.of(entry.toPath());
                    } catch (IOException e) {
                        // It has gone since the listing.
                        return "";
                    }
                })
                .toList();
    }
}

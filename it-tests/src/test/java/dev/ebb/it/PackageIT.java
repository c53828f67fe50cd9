package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.server.host.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PackageIT {
    @RegisterExtension
    final Processes processes = new Processes();

    private final Path home = processes.newFolder();
    private final Path root = home.resolve("my programs");

    @BeforeEach
    void unpack() throws IOException {
        Files.createDirectory(root);
        Path archive = Programs.checkout().resolve("target/ebb-" + Version.ebb() + ".tar.gz");
        assertThat(processes
                        .run(List.of("tar", "-xzf", archive.toString(), "-C", root.toString(), "--strip-components=1"))
                        .status())
                .isZero();
    }

    @Test
    void itRunsAClusterAndADrillAndWritesNothingIntoItself() throws IOException {
        List<Path> before = files();
        String port = Integer.toString(processes.freePorts(2));
        try {
            assertThat(ebb("cluster", "up", "--replicas", "1", "--port", port).status())
                    .isZero();
            assertThat(ebb("cli", "-p", port, "SET", "k", "v")).isEqualTo(Outcome.success("OK\n"));
            assertThat(ebb("top", "--count", "1", "--interval", "10").out()).contains("primary", "replica");
            assertThat(ebb("cluster", "logs").out()).contains("Ready to accept").doesNotContainIgnoringCase("warning");
        } finally {
            ebb("cluster", "down");
        }

        assertThat(ebb("drill", "lock-recipes", "--variant", "set-nx-px").out()).contains("safe");
        assertThat(home.resolve(".local/share/ebb/cluster/node-1")).isDirectory();
        assertThat(files()).isEqualTo(before).contains(root.resolve("conf/recommended.conf"));
    }

    @Test
    void itRunsWhereItsCacheCannotBeMadeAndCompletesItsCommands() throws IOException {
        Files.createFile(home.resolve(".cache"));

        Outcome completion = ebb("completion");

        assertThat(completion.err()).isEmpty();
        assertThat(completion.out()).contains("complete -F", "--server-command");
    }

    private Outcome ebb(String... arguments) {
        ProcessBuilder builder =
                new ProcessBuilder(Programs.command(root.resolve("bin/ebb"), arguments)).directory(home.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("XDG_"));
        builder.environment().put("HOME", home.toString());
        return processes.spawn(builder).finish();
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.sorted().toList();
        }
    }
}

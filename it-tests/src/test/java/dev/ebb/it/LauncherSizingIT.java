package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs a copy of the launcher that reads a made-up {@code /proc} and {@code /sys}, with a Java that prints its flags. */
class LauncherSizingIT {
    private static final long MIB = 1 << 20;

    @RegisterExtension
    final Processes processes = new Processes();

    private final Path root = processes.newFolder();

    @BeforeEach
    void createAPackageOnAMachineWith8Gib() throws IOException {
        write("bin/ebb", Files.readString(Programs.launcher()).replaceAll("(?<=[ <])/(proc|sys)/", root + "/$1/"));
        write("lib/ebb.jar", "");
        write("bin/java", "#!/bin/sh\necho \"openjdk version \\\"17\\\" $*\"");
        Files.setPosixFilePermissions(root.resolve("bin/java"), PosixFilePermissions.fromString("rwx------"));
        write("proc/meminfo", "MemTotal: " + 8192 * 1024 + " kB");
    }

    @Test
    void withNoOtherLimitTheMachineDecides() {
        assertThat(launch("").out())
                .contains("-Xmx4096m", "-XX:MaxDirectMemorySize=7808m", "-Debb.memory=" + 8192 * MIB);
    }

    @Test
    void theLowestLimitAmongTheCgroupAndItsAncestorsDecides() throws IOException {
        write("proc/self/cgroup", "0::/pod/container");
        write("sys/fs/cgroup/pod/container/memory.max", "max");
        write("sys/fs/cgroup/pod/memory.max", "" + 1024 * MIB);
        write("sys/fs/cgroup/memory.max", "" + 2048 * MIB);

        assertThat(launch("").out()).contains("-Xmx512m", "-XX:MaxDirectMemorySize=864m", "-Debb.memory=" + 1024 * MIB);
    }

    @Test
    void aVersion1CgroupIsFoundAtTheMountPointOfAContainer() throws IOException {
        write("proc/self/cgroup", "5:cpu:/docker/1a\n4:memory:/docker/1a");
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "" + 512 * MIB);

        assertThat(launch("").out()).contains("-Xmx256m", "-Debb.memory=" + 512 * MIB);
    }

    @Test
    void theHeapAndDirectMemoryShareALimitedAddressSpace() {
        assertThat(launch("ulimit -v " + 2048 * 1024).out()).contains("-Xmx480m", "-XX:MaxDirectMemorySize=960m");
    }

    @Test
    void anAddressSpaceTooSmallForJavaIsExplained() {
        Outcome outcome = launch("ulimit -v " + 300 * 1024);

        assertThat(outcome.err()).contains("limited to 300 MiB (ulimit -v), and Java needs at least 640 MiB");
        assertThat(outcome.status()).isOne();
    }

    @Test
    void theUsersOwnHeapFlagsWin() {
        assertThat(launch("export EBB_JAVA_OPTS=-Xmx1g").out()).containsSubsequence("-Xmx4096m", "-Xmx1g");
        assertThat(launch("export EBB_JAVA_OPTS=-XX:MaxRAMPercentage=10").out())
                .contains("-jar")
                .doesNotContain("-Xmx");
    }

    private Outcome launch(String setUp) {
        ProcessBuilder shell =
                new ProcessBuilder("sh", "-c", setUp + "\nexec sh bin/ebb server").directory(root.toFile());
        shell.environment().putAll(Map.of("JAVA_HOME", root.toString(), "XDG_CACHE_HOME", root.toString()));
        return processes.spawn(shell).finish();
    }

    private void write(String name, String content) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), content + "\n");
    }
}

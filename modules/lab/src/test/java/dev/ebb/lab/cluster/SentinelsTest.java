package dev.ebb.lab.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SentinelsTest {
    @Test
    void withoutAProgramTheErrorSaysHowToInstallOne(@TempDir Path empty) {
        assertThatThrownBy(() -> Sentinels.findProgram(empty.toString()))
                .isInstanceOf(ClusterException.class)
                .hasMessageContainingAll("redis-sentinel", "valkey-server", "apt install");
    }

    @Test
    void aSentinelIsPreferredToAServerThatComesEarlier(@TempDir Path early, @TempDir Path late) throws IOException {
        var executable = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
        Path server = Files.createFile(early.resolve("redis-server"), executable);
        Path sentinel = Files.createFile(late.resolve("valkey-sentinel"), executable);

        assertThat(Sentinels.findProgram(early.toString())).isEqualTo(server);
        assertThat(Sentinels.findProgram(early + File.pathSeparator + late)).isEqualTo(sentinel);
    }
}

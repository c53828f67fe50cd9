package dev.ebb.tools.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataSetsTest {
    @Test
    void aPipeIsRefusedBeforeItIsOpened(@TempDir Path folder) throws IOException, InterruptedException {
        Path pipe = folder.resolve("dump.rdb");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();

        assertThatThrownBy(() -> DataSets.at(pipe, StopPoint.END)).hasMessageContaining("is a pipe");
    }
}

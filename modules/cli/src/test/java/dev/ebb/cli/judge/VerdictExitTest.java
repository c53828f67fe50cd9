package dev.ebb.cli.judge;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerdictExitTest {
    @Test
    void aMissingFileIsBadInput(@TempDir Path folder) {
        assertThat(VerdictExit.statusOf(
                        () -> Files.readAllLines(folder.resolve("missing")).size()))
                .isEqualTo(2);
    }

    @Test
    void aBugIsNotTakenForAViolation() {
        assertThat(VerdictExit.statusOf(() -> List.<Integer>of().iterator().next()))
                .isEqualTo(3);
    }
}

package dev.ebb.consensus.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.io.WritableFile;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class EditionFileTest {
    private static final Path PATH = Path.of("last-state");

    private final MemoryDisk disk = new MemoryDisk();
    private final EditionFile file = new EditionFile(disk, PATH);

    @Test
    void aFileThatHasLostItsEndIsNotBelieved() throws IOException {
        Edition edition = Edition.decode("set user default on +@all -flushall\n");
        file.write(edition);
        assertThat(file.read()).contains(edition);

        try (WritableFile output = disk.append(PATH)) {
            output.truncate(disk.size(PATH) - " -flushall\n".length());
        }

        assertThat(file.read()).isEmpty();
    }

    @Test
    void aGroupThatSharesNothingLeavesNoFile() throws IOException {
        file.write(Edition.decode("set user default on\n"));

        file.write(Edition.decode(""));

        assertThat(disk.exists(PATH)).isFalse();
    }
}

package dev.ebb.server.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.base.settings.Directives;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
    private static final Path FILE = Path.of("sub/file");

    @TempDir
    Path folder;

    @Test
    void writesGoToTheEndEvenAfterATruncationOrAReopening() throws IOException {
        DataFolder disk = diskAt(folder);
        disk.createFolder(FILE.getParent());
        try (WritableFile file = disk.append(FILE)) {
            write(file, "abcd");
            file.truncate(2);
            write(file, "e");
        }
        try (WritableFile file = disk.append(FILE)) {
            write(file, "f");
        }

        assertThat(folder.resolve(FILE)).hasContent("abef");
        assertThat(disk.size(FILE)).isEqualTo(4);
        assertThat(disk.list(FILE.getParent())).containsExactly(FILE);
        assertThat(disk.list(Disk.ROOT)).containsExactly(FILE.getParent());
    }

    @Test
    void anInterruptedThreadCanStillWritePublishAndRead() throws IOException {
        DataFolder disk = diskAt(folder);
        Files.writeString(folder.resolve("target"), "old");
        Thread.currentThread().interrupt();
        try (WritableFile file = disk.create(Path.of("temp"))) {
            write(file, "new");
            file.sync();
            disk.publish(Path.of("temp"), Path.of("target"));
            try (InputStream in = disk.read(Path.of("target"))) {
                assertThat(in.readAllBytes()).asString().isEqualTo("new");
            }
            assertThat(disk.exists(Path.of("temp"))).isFalse();
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void failuresNameThePathAndTheCause() throws IOException {
        Path missing = folder.resolve("missing");
        Path plainFile = Files.createFile(folder.resolve("plain"));

        assertThatThrownBy(diskAt(missing)::check)
                .hasMessage("can't use the data folder (dir) " + missing + ": No such file or directory");
        assertThatThrownBy(diskAt(plainFile)::check).hasMessageEndingWith("plain: Not a directory");
        assertThatThrownBy(() -> diskAt(folder).size(FILE)).hasMessageEndingWith("sub/file: No such file or directory");
    }

    private static DataFolder diskAt(Path path) {
        Directives directives = new Directives();
        DataFolder disk = new DataFolder(directives);
        directives.find("dir").configure(List.of(path.toString()));
        return disk;
    }

    private static void write(WritableFile file, String text) throws IOException {
        file.write(text.getBytes(UTF_8), 0, text.length());
    }
}

package dev.ebb.tools.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.client.HostPort;
import dev.ebb.rdb.format.Crc64;
import dev.ebb.tools.sources.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifiedSnapshotTest {
    private static final String STRING = "\0\1k\5value";

    /** RDB type 7, whose first number is the module's id. */
    private static final String MODULE_VALUE = "\7\1m\1value";

    @TempDir
    Path folder;

    @Test
    void aSoundSnapshotIsCounted() throws IOException {
        VerifiedSnapshot snapshot = verify(sealed("REDIS0011" + STRING));

        assertThat(snapshot.keys()).isOne();
        assertThat(snapshot.unsupported()).isNull();
        assertThat(snapshot.hasChecksum()).isTrue();
    }

    @Test
    void whatEbbCannotLoadIsNamed() throws IOException {
        assertThat(verify(sealed("REDIS0011" + MODULE_VALUE)).unsupported()).contains("a module's value");
        assertThat(verify(sealed("REDIS0099" + STRING)).unsupported()).contains("newer version");
    }

    @ParameterizedTest
    @ValueSource(strings = {"REDIS0011" + STRING, "REDIS0011" + MODULE_VALUE, "REDIS0099" + STRING})
    void aChangedByteIsFoundWhetherOrNotEbbCanLoadTheFile(String body) {
        assertThatThrownBy(() -> verify(sealed(body).replace("value", "vague")))
                .hasMessageContaining("checksum is wrong");
    }

    private static String sealed(String body) {
        ByteSink file = new ByteSink();
        file.append((body + "\377").getBytes(ISO_8859_1));
        file.appendLittleEndian(Crc64.of(file.view()), Long.BYTES);
        return new String(file.toBytes(), ISO_8859_1);
    }

    private VerifiedSnapshot verify(String bytes) throws IOException {
        Path file = Files.writeString(folder.resolve("snapshot"), bytes, ISO_8859_1);
        return VerifiedSnapshot.of(new HostPort("server", 1), file, Progress.UNSEEN);
    }
}

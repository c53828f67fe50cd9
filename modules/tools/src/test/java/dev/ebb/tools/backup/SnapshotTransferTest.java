package dev.ebb.tools.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.tools.sources.Progress;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotTransferTest {
    private static final String MARK = "0123456789".repeat(4);

    /** It has most of the mark in it, and ends with the mark's start. */
    private static final String SNAPSHOT = "REDIS\n" + MARK.substring(0, 39) + "x".repeat(100) + "01234";

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 39, 40, 41, 10_000})
    void bothFramingsGiveTheSnapshotHoweverItIsSplit(int bytesPerRead) throws IOException {
        assertThat(receive("\n\n$" + SNAPSHOT.length() + "\r\n" + SNAPSHOT + "*1\r\n", bytesPerRead))
                .isEqualTo(SNAPSHOT);
        assertThat(receive("\n$EOF:" + MARK + "\r\n" + SNAPSHOT + MARK + "*1\r\n", bytesPerRead))
                .isEqualTo(SNAPSHOT);
    }

    @Test
    void aTransferThatEndsEarlyOrNeverBeginsSaysWhy() {
        assertThatThrownBy(() -> receive("$100\r\nREDIS", 10)).hasMessageContaining("closed the connection after 5");
        assertThatThrownBy(() -> receive("$EOF:" + MARK + "\r\n" + SNAPSHOT, 10))
                .hasMessageContaining("closed");
        assertThatThrownBy(() -> receive("\n-NOPERM no\r\n", 10)).hasMessageContaining("refuses SYNC: \"NOPERM no");
        assertThatThrownBy(() -> receive("x".repeat(5000), 10)).hasMessageContaining("is no snapshot");
    }

    private static String receive(String answer, int bytesPerRead) throws IOException {
        InputStream input = new ByteArrayInputStream(answer.getBytes(ISO_8859_1)) {
            @Override
            public synchronized int read(byte[] bytes, int from, int count) {
                return super.read(bytes, from, Math.min(count, bytesPerRead));
            }
        };
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        new SnapshotTransfer("server", input, file, Progress.UNSEEN).receive();
        return file.toString(ISO_8859_1);
    }
}

package dev.ebb.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.Slice;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WriteTimeoutTest {
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aServerThatReadsNothingDoesNotBlockABigCommandForEver() throws IOException {
        List<Slice> command = List.of(Slice.of("ECHO"), Slice.of(new byte[32 << 20]));
        try (ServerSocket frozen = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
                Client client = Client.connect("127.0.0.1", frozen.getLocalPort(), Duration.ofMillis(200))) {
            assertThatThrownBy(() -> client.sendAll(List.of(command))).isInstanceOf(SocketTimeoutException.class);
        }
    }
}

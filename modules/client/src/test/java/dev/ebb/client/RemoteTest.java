package dev.ebb.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import org.junit.jupiter.api.Test;

class RemoteTest {
    @Test
    void aServerThatHangsUpAtOnceIsNamedWithTheLikelyCause() {
        Remote remote = Remote.of(ServerUrl.parse("rediss://:secret@127.0.0.1:7000"), HungUpSocket::new);

        assertThatThrownBy(remote::open)
                .hasMessageContainingAll("rediss://127.0.0.1:7000", "wants a --cert")
                .hasMessageNotContaining("secret");
    }

    /** It reaches no network. */
    private static final class HungUpSocket extends Socket {
        @Override
        public void connect(SocketAddress address, int timeoutMs) {}

        @Override
        public InputStream getInputStream() {
            return InputStream.nullInputStream();
        }

        @Override
        public OutputStream getOutputStream() {
            return OutputStream.nullOutputStream();
        }
    }
}

package dev.ebb.lab.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoopbackTest {
    @Test
    void portsComeFromTheRangeAndNoneOfThemIsTaken() throws IOException {
        int first = Loopback.freePorts(3);
        String range = first + "-" + (first + 2);

        try (var taken = new ServerSocket(first, 1, InetAddress.getByName(Loopback.HOST))) {
            assertThat(Loopback.freePorts(2, range)).isEqualTo(first + 1);
            assertThatThrownBy(() -> Loopback.freePorts(3, range)).hasMessageContaining("no 3 consecutive free ports");
            assertThatThrownBy(() -> Loopback.freePorts(4, range)).hasMessageContaining("no 4 consecutive free ports");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "7000", "0-10", "7001-7000", "7000-65536", "low-high"})
    void aBadRangeIsNamed(String range) {
        assertThatThrownBy(() -> Loopback.freePorts(1, range))
                .hasMessage("EBB_PORTS must be a range of ports such as 7000-7099, not '" + range + "'.");
    }
}

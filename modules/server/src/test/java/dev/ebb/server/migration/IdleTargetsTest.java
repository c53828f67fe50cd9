package dev.ebb.server.migration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;

class IdleTargetsTest {
    private static final String LOOPBACK = "127.0.0.1";

    private long elapsedMs;

    @Test
    void aConnectionIsReusedWithTheSameCredentialsUntilItHasBeenIdleForTenSeconds() throws IOException {
        Clock clock = new Clock(() -> elapsedMs, () -> elapsedMs * Clock.NANOS_PER_MILLI);
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK));
                IdleTargets idle = new IdleTargets(clock, new Statistics())) {
            int port = listener.getLocalPort();
            IdleTargets.Route signedIn = new IdleTargets.Route(LOOPBACK, port, List.of(Slice.of("secret")));
            MigrationTarget target = MigrationTarget.connect(LOOPBACK, port, 30_000);
            idle.keep(signedIn, target);

            elapsedMs += 9_999;
            assertThat(idle.run()).isEqualTo(Clock.NANOS_PER_MILLI);
            assertThat(idle.take(new IdleTargets.Route(LOOPBACK, port, List.of())))
                    .isNull();
            assertThat(idle.take(signedIn)).isSameAs(target);

            idle.keep(signedIn, target);
            elapsedMs += 10_000;
            assertThat(idle.run()).isEqualTo(Chore.IDLE);
            assertThat(target.isQuiet()).isFalse();
        }
    }
}

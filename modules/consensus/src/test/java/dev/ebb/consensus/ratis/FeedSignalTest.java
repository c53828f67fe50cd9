package dev.ebb.consensus.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.leader.LogAppender;
import org.junit.jupiter.api.Test;

class FeedSignalTest {
    private boolean hasWork = true;

    private final FeedSignal signal = new FeedSignal((LogAppender) Proxy.newProxyInstance(
            LogAppender.class.getClassLoader(),
            new Class<?>[] {LogAppender.class},
            (feed, method, arguments) -> switch (method.getName()) {
                case "shouldSendAppendEntries" -> hasWork;
                case "getHeartbeatWaitTimeMs" -> 1L;
                default -> "a feed";
            }));

    @Test
    void signalsThatComeBeforeTheWaitWakeItOnce() throws InterruptedException {
        for (int i = 0; i < 3; i++) {
            signal.signal();
        }

        assertThat(signal.await(10, TimeUnit.SECONDS)).isTrue();
        assertThat(signal.await(1, TimeUnit.MILLISECONDS)).isFalse();
    }

    @Test
    void aFeedWithNothingToSendSleepsOnUntilItsHeartbeat() throws InterruptedException {
        hasWork = false;
        signal.signal();

        assertThat(signal.await(10, TimeUnit.SECONDS)).isFalse();
    }
}

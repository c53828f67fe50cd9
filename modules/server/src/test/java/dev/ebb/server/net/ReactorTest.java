package dev.ebb.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ReactorTest {
    private static final long LONG_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final List<String> events = new ArrayList<>();

    @Test
    void tasksThatKeepComingWhileItLingersDoNotShutOutTheSockets() {
        try (Reactor reactor = new Reactor(new UnpooledByteBufAllocator(true))) {
            socketLoopOf(reactor).execute(() -> events.add("sockets"));

            for (int turn = 0; turn < 2; turn++) {
                reactor.execute(() -> events.add("task"));
                reactor.poll(LONG_NANOS, LONG_NANOS);
            }

            assertThat(events).containsExactly("task", "sockets", "task");
        }
    }

    @Test
    void aTaskThatIsAcceptedWhileItClosesStillRuns() {
        try (Reactor reactor = new Reactor(new UnpooledByteBufAllocator(true))) {
            socketLoopOf(reactor).execute(() -> reactor.execute(() -> events.add("task")));
        }

        assertThat(events).containsExactly("task");
    }

    /** What it is given runs when the sockets are next handled. */
    private static Executor socketLoopOf(Reactor reactor) {
        return reactor.newDialer().config().group();
    }
}

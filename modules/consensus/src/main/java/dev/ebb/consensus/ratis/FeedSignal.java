package dev.ebb.consensus.ratis;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.util.AwaitForSignal;

/**
 * Lets a {@link FollowerFeed} sleep until it has entries or a heartbeat to send.
 *
 * <p>Ratis signals a feed at every answer and every commit, and a feed that wakes sends a heartbeat if the follower's
 * commit index is behind. That doubles the messages of a lone write. Ratis's own signal also loses a wake-up that comes
 * just before the wait, which would leave a write unsent until the next heartbeat.
 */
final class FeedSignal extends AwaitForSignal {
    /** It holds one signal at most, as a feed whose follower is down may take none for days. */
    private final BlockingQueue<Boolean> signals = new ArrayBlockingQueue<>(1);

    private final LogAppender feed;

    FeedSignal(LogAppender feed) {
        super(feed);
        this.feed = feed;
    }

    @Override
    public void signal() {
        signals.offer(true);
    }

    @Override
    public boolean await(long time, TimeUnit unit) throws InterruptedException {
        long waitMs = unit.toMillis(time);
        while (waitMs > 0 && signals.poll(waitMs, TimeUnit.MILLISECONDS) != null) {
            if (feed.shouldSendAppendEntries()) {
                return true;
            }
            waitMs = feed.getHeartbeatWaitTimeMs();
        }
        return false;
    }
}

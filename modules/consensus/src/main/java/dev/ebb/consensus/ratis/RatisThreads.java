package dev.ebb.consensus.ratis;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads that run Ratis's roles. Nothing replaces one that dies, and a leader would go on without committing. */
final class RatisThreads extends ThreadGroup {
    private static final Logger LOG = LoggerFactory.getLogger(RatisThreads.class);

    /** By the group of the division to which the thread belonged. */
    private final Map<ThreadGroup, String> deaths = new ConcurrentHashMap<>();

    RatisThreads() {
        super("ebb-ratis");
    }

    /**
     * Ratis would end the process when it cannot listen. Telling it not to makes it take over the uncaught exceptions of
     * the whole process, only to log them, and so that is undone.
     */
    static synchronized void keepProcessAlive() {
        Thread.UncaughtExceptionHandler usual = Thread.getDefaultUncaughtExceptionHandler();
        ExitUtils.disableSystemExit();
        Thread.setDefaultUncaughtExceptionHandler(usual);
    }

    /** Why a division can no longer be relied on, or null. */
    @Nullable
    String failureOf(RaftServer.Division division) {
        return deaths.get(division.getThreadGroup());
    }

    @Override
    public void uncaughtException(Thread thread, Throwable failure) {
        LOG.error("Ratis's thread {} has ended at an internal error", thread.getName(), failure);
        deaths.putIfAbsent(thread.getThreadGroup(), "a thread of Raft has died of " + failure);
    }
}

package dev.ebb.commands;

import dev.ebb.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A command that will reply later. It ends once: when it is resumed, when it times out, or when its client goes. */
public final class Suspension {
    private final Suspensions all;
    private final Session session;
    private final List<Runnable> endListeners = new ArrayList<>();
    private @Nullable Consumer<RespWriter> timeoutReply;
    private long deadlineNanos;
    private boolean ended;

    Suspension(Suspensions all, Session session) {
        this.all = all;
        this.session = session;
    }

    /** @param timeoutMs 0 waits for ever */
    public Suspension timeout(long timeoutMs, Consumer<RespWriter> reply) {
        timeoutReply = reply;
        if (timeoutMs > 0) {
            deadlineNanos = all.deadlineAfter(timeoutMs);
            all.schedule(this);
        }
        return this;
    }

    /** Adds a listener that runs however the wait ends, such as one that removes it from a queue of waiters. */
    public Suspension onEnd(Runnable listener) {
        endListeners.add(listener);
        return this;
    }

    /** Gives the reply and lets the client go on, unless the wait has ended already. */
    public void resume(Consumer<RespWriter> reply) {
        if (!ended) {
            end();
            session.send(replies -> {
                long start = replies.size();
                reply.accept(replies);
                session.finishReply(start);
            });
        }
    }

    /** Ends the wait as its time-out would, and returns false if it is of a kind that has none. */
    public boolean timeOut() {
        if (timeoutReply != null) {
            resume(timeoutReply);
        }
        return timeoutReply != null;
    }

    /**
     * Whether the wait depends on other clients or servers, and so may never end. Only such waits are given a
     * {@link #timeout}, even if it is 0.
     */
    public boolean isOpenEnded() {
        return timeoutReply != null;
    }

    void end() {
        ended = true;
        session.suspension(null);
        all.remove(this);
        endListeners.forEach(Runnable::run);
    }

    long deadlineNanos() {
        return deadlineNanos;
    }

    long sessionId() {
        return session.id();
    }
}

package dev.ebb.commands;

import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Verdict.WaitUntil;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The clients whose next request {@link Admission} has told to wait, by the event that they wait for. The request stays
 * in its client's input, and costs nothing until the client is woken to offer it again.
 */
public final class Postponements implements Chore {
    /**
     * How often waits are checked again. The event that ends a wait normally causes a turn, but it may come after this
     * chore has run in that turn.
     */
    static final long RECHECK_NANOS = 10 * Clock.NANOS_PER_MILLI;

    private final class Postponed implements SessionState {
        final Session session;
        final WaitUntil event;

        Postponed(Session session, WaitUntil event) {
            this.session = session;
            this.event = event;
        }

        @Override
        public void release() {
            waitingFor(event).remove(session);
            count(event, -1);
        }

        @Override
        public String flags() {
            return event == WaitUntil.PAUSE_ENDS ? "b" : "";
        }
    }

    private final Map<WaitUntil, Set<Session>> byEvent = new EnumMap<>(WaitUntil.class);
    private final Pauses pauses;
    private final BooleanSupplier isSnapshotCongested;
    private final Suspensions suspensions;
    private int count;
    private long seenPauseChanges;

    public Postponements(Pauses pauses, BooleanSupplier isSnapshotCongested, Suspensions suspensions) {
        this.pauses = pauses;
        this.isSnapshotCongested = isSnapshotCongested;
        this.suspensions = suspensions;
    }

    /** Whether the session's next request has been told to wait, and has not been admitted since. */
    public static boolean holds(Session session) {
        return session.state(Postponed.class) != null;
    }

    /** Wakes the clients whose event has come, in the order that they began to wait. */
    @Override
    public long run() {
        if (count == 0) {
            return IDLE;
        }
        if (seenPauseChanges != pauses.changes()) {
            seenPauseChanges = pauses.changes();
            wake(WaitUntil.PAUSE_ENDS);
        }
        // A snapshot that has room in its buffers advances in every turn.
        if (!isSnapshotCongested.getAsBoolean()) {
            wake(WaitUntil.SNAPSHOT_ADVANCES);
        }
        return RECHECK_NANOS;
    }

    /** A session that waits for this event already keeps its place. */
    void add(Session session, WaitUntil event) {
        if (!waitingFor(event).contains(session)) {
            remove(session);
            waitingFor(event).add(session);
            count(event, 1);
            session.attach(new Postponed(session, event));
        }
    }

    void remove(Session session) {
        if (count > 0) {
            session.detach(Postponed.class);
        }
    }

    /** For an event that this class does not watch for by itself. */
    public void wake(WaitUntil event) {
        List.copyOf(waitingFor(event)).forEach(session -> session.peer().wake());
    }

    private Set<Session> waitingFor(WaitUntil event) {
        return byEvent.computeIfAbsent(event, absent -> new LinkedHashSet<>());
    }

    private void count(WaitUntil event, int change) {
        count += change;
        if (event == WaitUntil.PAUSE_ENDS) {
            suspensions.countPaused(change);
        }
    }
}

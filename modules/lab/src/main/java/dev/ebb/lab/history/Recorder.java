package dev.ebb.lab.history;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Collects events from any thread, on one monotonic clock. */
public final class Recorder {
    private final long originNanos = System.nanoTime();
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();

    public long nowUs() {
        return (System.nanoTime() - originNanos) / 1000;
    }

    public void add(Event event) {
        events.add(event);
    }

    /** Adds something that succeeded, and that ends now. */
    public void addSince(long startUs, String actor, Event.Kind kind, String subject, long value) {
        add(new Event(actor, kind, subject, value, startUs, nowUs(), Event.Outcome.OK));
    }

    public void addNow(String actor, Event.Kind kind, String subject, long value) {
        addSince(nowUs(), actor, kind, subject, value);
    }

    public History history() {
        return new History(List.copyOf(events));
    }
}

package dev.ebb.server.simulation;

import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The only source of time and chance in a simulation. Events run one at a time, in the order that they are due. */
public final class Timeline {
    public static final long MS = 1_000_000;
    public static final long SECOND = 1000 * MS;

    private record Event(long dueNanos, long sequence, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return dueNanos == other.dueNanos
                    ? Long.compare(sequence, other.sequence)
                    : Long.compare(dueNanos, other.dueNanos);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final SplittableRandom random;
    private final @Nullable Consumer<String> trace;
    private long nowNanos;
    private long scheduled;
    private Object running = "*";

    public Timeline(long seed, @Nullable Consumer<String> trace) {
        random = new SplittableRandom(seed);
        this.trace = trace;
    }

    public long nanos() {
        return nowNanos;
    }

    /** Lets time pass inside an event, as work does. */
    public long spend(long nanos) {
        nowNanos += nanos;
        return nowNanos;
    }

    public void after(long delayNanos, Runnable action) {
        events.add(new Event(nowNanos + delayNanos, scheduled++, action));
    }

    public void runFor(long nanos) {
        long endNanos = nowNanos + nanos;
        while (!events.isEmpty() && events.element().dueNanos <= endNanos) {
            Event next = events.remove();
            nowNanos = Math.max(nowNanos, next.dueNanos);
            next.action.run();
        }
        nowNanos = Math.max(nowNanos, endNanos);
    }

    public SplittableRandom random() {
        return random;
    }

    public int below(int bound) {
        return random.nextInt(bound);
    }

    public boolean oneIn(int count) {
        return below(count) == 0;
    }

    /** Mostly far less than the limit, now and then close to it. */
    public long upTo(long limit) {
        return random.nextLong((limit >> below(6)) + 1);
    }

    @SafeVarargs
    public final <T> T oneOf(T... choices) {
        return choices[below(choices.length)];
    }

    public <T> T anyOf(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** The log's lines are this machine's from now on. */
    public void enter(Object machine) {
        running = machine;
    }

    public void noteLogLine(String line) {
        note(running, () -> "log: " + line);
    }

    public void note(Object who, Supplier<String> what) {
        if (trace != null) {
            trace.accept(String.format(Locale.ROOT, "%10.6f %s %s", (double) nowNanos / SECOND, who, what.get()));
        }
    }
}

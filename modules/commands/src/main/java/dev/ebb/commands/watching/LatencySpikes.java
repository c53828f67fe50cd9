package dev.ebb.commands.watching;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Call;
import dev.ebb.commands.SlowCallObserver;
import dev.ebb.commands.declaration.Flag;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;

/** For each kind of work, the recent times that it held the thread for too long: the worst of each second. */
public final class LatencySpikes implements SlowCallObserver {
    private static final int MAX_SAMPLES = 160;

    record Sample(long unixSeconds, long millis) {}

    static final class History {
        final Deque<Sample> samples = new ArrayDeque<>();
        long worstMs;
    }

    private final Map<String, History> byEvent = new TreeMap<>();
    private final Clock clock;
    private final Directive<Integer> thresholdMs;

    public LatencySpikes(Clock clock, Directives directives) {
        this.clock = clock;
        thresholdMs = directives.integer(
                "latency-monitor-threshold",
                0,
                0,
                Integer.MAX_VALUE,
                "LATENCY records any work that blocks the server for at least this many milliseconds. 0 turns that off.");
    }

    @Override
    public long thresholdNanos() {
        return isOn() ? thresholdMs.get() * Clock.NANOS_PER_MILLI : Long.MAX_VALUE;
    }

    @Override
    public void took(Call call, long nanos) {
        if (isOn()) {
            record(call.command().has(Flag.FAST) ? "fast-command" : "command", nanos);
        }
    }

    /** The same chore, with its runs timed under this name. */
    public Chore timed(String event, Chore chore) {
        return () -> {
            if (!isOn()) {
                return chore.run();
            }
            long startNanos = clock.nanos();
            long waitNanos = chore.run();
            record(event, clock.nanos() - startNanos);
            return waitNanos;
        };
    }

    boolean isOn() {
        return thresholdMs.get() > 0;
    }

    Map<String, History> byEvent() {
        return byEvent;
    }

    private void record(String event, long nanos) {
        long millis = nanos / Clock.NANOS_PER_MILLI;
        if (millis < thresholdMs.get()) {
            return;
        }
        History history = byEvent.computeIfAbsent(event, name -> new History());
        history.worstMs = Math.max(history.worstMs, millis);
        long second = clock.liveMs() / 1000;
        if (!history.samples.isEmpty() && history.samples.getLast().unixSeconds == second) {
            millis = Math.max(millis, history.samples.removeLast().millis);
        } else if (history.samples.size() == MAX_SAMPLES) {
            history.samples.removeFirst();
        }
        history.samples.add(new Sample(second, millis));
    }
}

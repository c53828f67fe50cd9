package dev.ebb.consensus.simulation;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.Linearizability;
import dev.ebb.lab.history.Violation;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.Timeline;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keys that clients set to values that are never repeated, and read. Their history has to be linearizable. */
public final class Registers {
    private final List<Event> events = new ArrayList<>();
    private final Timeline time;
    private final List<String> keys;

    private long lastValue;

    public Registers(Timeline time, List<String> keys) {
        this.keys = keys;
        this.time = time;
    }

    public void write(Caller caller) {
        write(caller, time.anyOf(keys));
    }

    /** The connection must be one on which ROLE has said master, or one to a shard. */
    public void read(Caller caller) {
        read(caller, time.anyOf(keys));
    }

    /** The last reads show any write that was lost. The checker wants a write in every history, so one follows. */
    public void finish(Caller caller) {
        keys.forEach(key -> read(caller, key));
        keys.forEach(key -> write(caller, key));
    }

    public void check() {
        for (String key : keys) {
            List<Violation> violations =
                    new Linearizability().on(key).judge(new History(events)).violations();
            Referee.check(violations.isEmpty(), () -> "linearizability: " + violations.get(0));
        }
    }

    private void write(Caller caller, String key) {
        long value = ++lastValue;
        long startUs = nowUs();
        caller.post(
                List.of("SET", key, Long.toString(value)),
                reply -> events.add(new Event("", Event.Kind.WRITE, key, value, startUs, nowUs(), outcomeOf(reply))));
    }

    private void read(Caller caller, String key) {
        long startUs = nowUs();
        caller.post(List.of("GET", key), reply -> {
            long value = reply instanceof Reply.Bulk ? Long.parseLong(reply.text()) : Event.NONE;
            events.add(new Event("", Event.Kind.READ, key, value, startUs, nowUs(), outcomeOf(reply)));
        });
    }

    private static Event.Outcome outcomeOf(@Nullable Reply reply) {
        if (reply == null) {
            return Event.Outcome.UNKNOWN;
        }
        return reply instanceof Reply.Failure ? Event.Outcome.REFUSED : Event.Outcome.OK;
    }

    private long nowUs() {
        return time.nanos() / 1000;
    }
}

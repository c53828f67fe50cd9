package dev.ebb.consensus.state;

import dev.ebb.base.time.Clock;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Rights;
import dev.ebb.commands.Session;
import dev.ebb.commands.Suspension;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.List;

/** Commands that wait until their node has found out who makes their change, as after a start or during an election. */
final class HeldCommands {
    private record Held(Session session, Command command, Request request, Suspension suspension, long sinceMs) {}

    /** The oldest first. One leaves when its wait ends, also by its client's going. */
    private final List<Held> held = new ArrayList<>();

    private final Executor executor;
    private final Rights rights;
    private final Clock clock;

    HeldCommands(Executor executor, Rights rights, Clock clock) {
        this.executor = executor;
        this.rights = rights;
        this.clock = clock;
    }

    boolean isEmpty() {
        return held.isEmpty();
    }

    void add(Call call) {
        Held next =
                new Held(call.session(), call.command(), call.request().copy(), call.suspend(), clock.monotonicMs());
        held.add(next);
        next.suspension.onEnd(() -> held.remove(next));
    }

    /** Runs each again. Its rights are checked anew, as it was admitted under users that may have been out of date. */
    void release() {
        executor.tick();
        for (Held next : List.copyOf(held)) {
            next.suspension.resume(reply -> {
                String refusal = rights.refusal(next.session, next.command, next.request);
                if (refusal == null) {
                    executor.run(next.session, next.command, next.request);
                } else {
                    executor.reject(next.session, next.command, refusal);
                }
            });
        }
    }

    void refuseOlderThan(long patienceMs, String error) {
        for (Held next : List.copyOf(held)) {
            if (clock.monotonicMs() - next.sinceMs >= patienceMs) {
                next.suspension.resume(reply -> executor.reject(next.session, next.command, error));
            }
        }
    }
}

package dev.ebb.server.replication;

import static dev.ebb.commands.declaration.Flag.BLOCKING;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.Wait;
import dev.ebb.replication.primary.Replicas;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** WAIT, and the clients that are in it. */
final class WaitCommand {
    private record Waiter(Suspension suspension, long streamPosition, long wantedReplicas) {}

    private final Set<Waiter> waiters = new LinkedHashSet<>();
    private final Replicas replicas;

    WaitCommand(Replicas replicas) {
        this.replicas = replicas;
    }

    List<Command.Declaration> all() {
        return List.of(Command.of("WAIT numreplicas timeout")
                .summary("Waits until so many replicas have this connection's writes, and returns how many have.")
                .flags(BLOCKING)
                .handler(this::waitForReplicas));
    }

    /** Answers those for whom enough replicas have now acknowledged. */
    void review() {
        for (Waiter waiter : List.copyOf(waiters)) {
            int holding = replicas.countHolding(waiter.streamPosition);
            if (holding >= waiter.wantedReplicas) {
                waiter.suspension.resume(reply -> reply.integer(holding));
            }
        }
    }

    /** For when this server stops being a primary, so that its writes may never reach anyone. */
    void failAll(String error) {
        for (Waiter waiter : List.copyOf(waiters)) {
            waiter.suspension.resume(reply -> reply.error(error));
        }
    }

    private void waitForReplicas(Call call) {
        if (call.keyspace().rules().isReplica()) {
            throw Errors.of("WAIT cannot be used with replica instances. A replica's own writes are passed to nobody.");
        }
        long wanted = call.integer(1);
        long timeoutMs = Wait.timeoutFromMillis(call, 2);
        long position = call.session().lastWritePosition();
        int holding = replicas.countHolding(position);
        if (holding >= wanted || !call.maySuspend()) {
            call.reply().integer(holding);
            return;
        }
        Waiter waiter = new Waiter(call.suspend(), position, wanted);
        waiters.add(waiter);
        waiter.suspension
                .timeout(timeoutMs, reply -> reply.integer(replicas.countHolding(position)))
                .onEnd(() -> waiters.remove(waiter));
        replicas.requestAcks();
    }
}

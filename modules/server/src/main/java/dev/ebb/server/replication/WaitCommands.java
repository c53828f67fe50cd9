package dev.ebb.server.replication;

import dev.ebb.aof.Aof;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.Wait;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.replication.primary.Replicas;
import dev.ebb.resp.RespWriter;
import dev.ebb.server.plugin.DurabilityCommand;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** WAIT and WAITAOF, and the clients that are in them. */
final class WaitCommands {
    private static final String NO_AOF = "WAITAOF cannot be used when numlocal is set but appendonly is disabled.";

    /** @param counts writes the reply, whether or not the wait has been met */
    private record Demand(BooleanSupplier isMet, Consumer<RespWriter> counts, boolean needsAof) {}

    private final Map<Suspension, Demand> waiters = new LinkedHashMap<>();
    private final Replicas replicas;
    private final Aof aof;
    private long reviewedOffset;

    WaitCommands(Replicas replicas, Aof aof) {
        this.replicas = replicas;
        this.aof = aof;
    }

    void addTo(CommandTable table) {
        DurabilityCommand.WAIT.addTo(table, this::waitForReplicas);
        DurabilityCommand.WAITAOF.addTo(table, this::waitForAofs);
    }

    /** Runs every turn, after the AOF's write. */
    void followAof() {
        if (reviewedOffset != aof.syncedOffset() || !aof.isEnabled()) {
            reviewedOffset = aof.syncedOffset();
            review();
        }
    }

    /** Answers those whose wait is over. */
    void review() {
        if (waiters.isEmpty()) {
            return;
        }
        new LinkedHashMap<>(waiters).forEach((suspension, demand) -> {
            if (demand.needsAof && !aof.isEnabled()) {
                suspension.resume(reply -> reply.error("ERR " + NO_AOF));
            } else if (demand.isMet.getAsBoolean()) {
                suspension.resume(demand.counts);
            }
        });
    }

    /** For when this server stops being a primary, so that its writes may never reach anyone. */
    void failAll(String error) {
        List.copyOf(waiters.keySet()).forEach(suspension -> suspension.resume(reply -> reply.error(error)));
    }

    private void waitForReplicas(Call call) {
        requirePrimary(call, "WAIT");
        long wanted = call.integer(1);
        long timeoutMs = Wait.timeoutFromMillis(call, 2);
        long offset = offsetToAwait(call);
        await(
                call,
                timeoutMs,
                new Demand(
                        () -> replicas.countHolding(offset) >= wanted,
                        reply -> reply.integer(replicas.countHolding(offset)),
                        false));
    }

    private void waitForAofs(Call call) {
        long wantedHere = call.integer(1);
        if (wantedHere != 0 && wantedHere != 1) {
            throw Errors.of("value is out of range, value must between 0 and 1");
        }
        long wantedReplicas = call.integer(2, 0, Long.MAX_VALUE, "value is out of range, must be positive");
        long timeoutMs = Wait.timeoutFromMillis(call, 3);
        requirePrimary(call, "WAITAOF");
        if (wantedHere > 0 && !aof.isEnabled()) {
            throw Errors.of(NO_AOF);
        }
        long offset = offsetToAwait(call);
        await(
                call,
                timeoutMs,
                new Demand(
                        () -> syncedHere(offset) >= wantedHere && replicas.countSynced(offset) >= wantedReplicas,
                        reply -> {
                            reply.array(2);
                            reply.integer(syncedHere(offset));
                            reply.integer(replicas.countSynced(offset));
                        },
                        wantedHere > 0));
    }

    /** The offset in the effect stream that covers all of the client's writes. */
    private static long offsetToAwait(Call call) {
        EffectStream effects = call.keyspace().effects();
        // The writes of the transaction or script around this call are not in the stream yet, so nobody can have them.
        return effects.hasUnfinishedEffects()
                ? effects.offset() + 1
                : call.client().lastWriteOffset();
    }

    private int syncedHere(long offset) {
        return aof.syncedOffset() >= offset ? 1 : 0;
    }

    private void await(Call call, long timeoutMs, Demand demand) {
        if (demand.isMet.getAsBoolean() || !call.maySuspend()) {
            demand.counts.accept(call.reply());
            return;
        }
        Suspension suspension = call.suspend();
        waiters.put(suspension, demand);
        suspension.timeout(timeoutMs, demand.counts).onEnd(() -> waiters.remove(suspension));
        // A GETACK would advance the replication offset, which has to stand still while writes are paused. Replicas
        // acknowledge each second anyway.
        if (!call.keyspace().rules().areWritesPaused()) {
            replicas.requestAcks();
        }
    }

    private static void requirePrimary(Call call, String name) {
        if (call.keyspace().rules().isReplica()) {
            throw Errors.of(
                    name + " cannot be used with replica instances. A replica's own writes are passed to nobody.");
        }
    }
}

package dev.ebb.consensus.commands;

import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.Wait;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.resp.RespWriter;
import dev.ebb.server.plugin.DurabilityCommand;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjLongConsumer;

/**
 * WAIT and WAITAOF in a group, and the clients that are blocked in them.
 *
 * <p>A follower acknowledges only entries that it has synced, so both commands give the same count: the followers that
 * INFO lists as connected replicas and that have the client's writes. Redisson waits for as many replicas as INFO
 * lists, and expects exactly that number back.
 *
 * <p>The count is never below the number of followers that a majority needs, because the reply is held at the reply
 * gate until a majority has the writes.
 */
public final class GroupWaits implements Chore {
    /** Raft causes a turn when a majority has an entry, but not when the rest get it. */
    private static final long POLL_NANOS = Clock.NANOS_PER_MILLI;

    /** @param index of the entry that ends the client's writes, known once that has committed */
    private record Demand(long followers, CompletableFuture<Long> index, ObjLongConsumer<RespWriter> reply) {
        long copiesIn(GroupStatus status) {
            long needed = index.getNow(Long.MAX_VALUE);
            long holding = status.fitFollowers().stream()
                    .filter(follower -> follower.storedIndex() >= needed)
                    .count();
            return Math.max(holding, status.members().size() / 2);
        }
    }

    private final Map<Suspension, Demand> waiters = new LinkedHashMap<>();
    private final GroupView group;

    public GroupWaits(GroupView group) {
        this.group = group;
    }

    public void addTo(CommandTable table) {
        DurabilityCommand.WAIT.addTo(table, this::waitForFollowers);
        DurabilityCommand.WAITAOF.addTo(table, this::waitForDisks);
    }

    /** Answers the clients whose wait is over. If this node loses the lead first, their connections are closed. */
    @Override
    public long run() {
        if (waiters.isEmpty() || !group.isLeading()) {
            return IDLE;
        }
        GroupStatus status = group.survey();
        new LinkedHashMap<>(waiters).forEach((suspension, demand) -> {
            long copies = demand.copiesIn(status);
            if (copies >= demand.followers) {
                suspension.resume(reply -> demand.reply.accept(reply, copies));
            }
        });
        int fit = status.fitFollowers().size();
        return waiters.values().stream().anyMatch(demand -> demand.followers <= fit) ? POLL_NANOS : IDLE;
    }

    private void waitForFollowers(Call call) {
        checkLeading("WAIT");
        await(call, call.integer(1), Wait.timeoutFromMillis(call, 2), RespWriter::integer);
    }

    private void waitForDisks(Call call) {
        checkLeading("WAITAOF");
        call.integer(1, 0, 1, "value is out of range, value must between 0 and 1");
        long followers = call.integer(2, 0, Long.MAX_VALUE, "value is out of range, must be positive");
        await(call, followers, Wait.timeoutFromMillis(call, 3), (reply, copies) -> {
            reply.array(2);
            // The leader commits nothing that it has not synced itself.
            reply.integer(1);
            reply.integer(copies);
        });
    }

    /**
     * The error starts as that of a Redis replica does. Redisson knows it by its first two words, and then tries again
     * once it has found the new leader. After any other error the lock that it was taking fails.
     */
    private void checkLeading(String command) {
        if (!group.isLeading()) {
            throw Errors.of(command + " cannot be used with replica instances. The leader is "
                    + Objects.toString(group.leaderName(), "nobody just now"));
        }
    }

    private void await(Call call, long followers, long timeoutMs, ObjLongConsumer<RespWriter> reply) {
        call.client().requireCommit();
        Demand demand = new Demand(followers, indexToAwait(call), reply);
        long copies = demand.copiesIn(group.survey());
        if (copies >= followers || !call.maySuspend()) {
            reply.accept(call.reply(), copies);
            return;
        }
        Suspension suspension = call.suspend();
        waiters.put(suspension, demand);
        suspension
                .timeout(timeoutMs, out -> reply.accept(out, demand.copiesIn(group.survey())))
                .onEnd(() -> waiters.remove(suspension));
    }

    private CompletableFuture<Long> indexToAwait(Call call) {
        EffectStream effects = call.keyspace().effects();
        // The writes of the transaction or script around this call are not in the stream yet.
        long offset = effects.hasUnfinishedEffects()
                ? effects.offset() + 1
                : call.client().lastWriteOffset();
        return offset == 0
                ? CompletableFuture.completedFuture(Long.MIN_VALUE)
                : group.commitOf(offset).thenApply(Mark::index);
    }
}

package dev.ebb.sharding.users;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.state.Proposal;
import dev.ebb.consensus.state.Ruling;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.Announcement;
import dev.ebb.sharding.links.ShardLinks;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.Tenure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * On the leader of any shard but shard 0, keeps the users in this shard's log the same as shard 0's, and passes changes on
 * to there. It fetches the users whenever shard 0 announces a digest that differs from this shard's.
 *
 * <p>The copy never goes back in time, though it has no version. An answer holds all that shard 0 had committed when the
 * fetch began. A leader makes one fetch at a time, and its first begins after all that earlier leaders have logged. So each
 * answer is at least as new as the copy that it replaces.
 */
public final class UserCopy {
    static final String KEEPER_IS_SILENT = "shard 0, which keeps the users, does not answer";

    private static final Logger LOG = LoggerFactory.getLogger(UserCopy.class);

    private static final int RETRIES_PER_TIMEOUT = 4;

    /** For how long a change that shard 0 has made waits for its copy. That outlasts most elections there. */
    private static final int PATIENCE_IN_TIMEOUTS = 3;

    private record Waiter(long deadlineMs, CompletableFuture<List<StateChange>> copied) {}

    /** Those who need a fetch that has yet to begin. */
    private final List<Waiter> waiters = new ArrayList<>();

    private final ShardContext context;
    private final Tenure tenure;
    private final long timeoutMs;

    /** The leader of shard 0, for a group that is joining and so hears no announcements yet. */
    private @Nullable PeerAddress inviter;

    private boolean isFetching;
    private boolean hasHeardOfChange;
    private long nextFetchMs = Long.MIN_VALUE;

    private String lastProblem = "";

    public UserCopy(ShardContext context, Tenure tenure) {
        this.context = context;
        this.tenure = tenure;
        timeoutMs = context.timeout().toMillis();
    }

    public void hear(Announcement heard) {
        ShardRecord record = tenure.record();
        if (record.keepsMap() || !heard.shardId().equals(record.map().keeper().id())) {
            return;
        }
        inviter = null;
        hasHeardOfChange |= !heard.usersDigest().equals(digest());
    }

    /** Takes the users of the cluster that this group is joining, and gives the changes that this has taken. */
    public CompletableFuture<List<StateChange>> takeFrom(PeerAddress keeper) {
        inviter = keeper;
        return refresh(0);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    public void advance() {
        if (isFetching || (waiters.isEmpty() && !hasHeardOfChange) || context.nowMs() < nextFetchMs) {
            return;
        }
        List<Waiter> served = List.copyOf(waiters);
        waiters.clear();
        hasHeardOfChange = false;
        isFetching = true;
        String clusterId = tenure.record().map().clusterId();
        callKeeper(Subject.FETCH_USERS, new Line().add(digest()), new byte[0])
                .thenApply(answer -> take(clusterId, answer))
                .whenComplete((changes, failure) -> {
                    isFetching = false;
                    if (failure == null) {
                        served.forEach(waiter -> waiter.copied.complete(changes));
                    } else {
                        backOff(served, failure);
                    }
                });
    }

    public void close() {
        List.copyOf(waiters).forEach(waiter -> waiter.copied.completeExceptionally(endOfTerm()));
    }

    /**
     * Has shard 0 decide a change of users. A change must not run twice, and a call that fails may still have arrived,
     * so it cannot be retried. A harmless fetch therefore goes first: if shard 0 does not answer that, the change has
     * not been sent, and can safely be tried again.
     */
    CompletableFuture<Ruling> decide(Proposal proposal) {
        return refresh(0)
                .thenCompose(changes -> passOn(proposal))
                .exceptionally(failure -> Ruling.tryAgain(KEEPER_IS_SILENT + ": " + Failures.reason(failure)));
    }

    /** It never completes exceptionally. */
    private CompletableFuture<Ruling> passOn(Proposal proposal) {
        return callKeeper(Subject.CHANGE_USERS, new Line(), proposal.encode())
                .thenApply(answer -> Ruling.decode(answer.text().getBytes(UTF_8)))
                .exceptionally(
                        failure -> Ruling.unknownOutcome("shard 0 has not answered: " + Failures.reason(failure)))
                .thenCompose(ruling -> ruling.isError() ? completedFuture(ruling) : onceCopied(ruling));
    }

    private CompletableFuture<Ruling> onceCopied(Ruling ruling) {
        return refresh(PATIENCE_IN_TIMEOUTS * timeoutMs)
                .thenApply(changes -> ruling)
                .exceptionally(failure -> Ruling.error("ERR the cluster has made the change, but this shard has yet to"
                        + " catch up with it: " + Failures.reason(failure)));
    }

    /**
     * Completes once this leader has all that shard 0 has committed by now.
     *
     * @param patienceMs for how long a fetch that fails is repeated
     */
    private CompletableFuture<List<StateChange>> refresh(long patienceMs) {
        if (tenure.isOver()) {
            return CompletableFuture.failedFuture(endOfTerm());
        }
        Waiter waiter = new Waiter(context.nowMs() + patienceMs, new CompletableFuture<>());
        waiters.add(waiter);
        advance();
        return waiter.copied;
    }

    private List<StateChange> take(String clusterId, LineReader answer) {
        if (tenure.isOver() || !tenure.record().map().clusterId().equals(clusterId)) {
            throw new CompletionException(endOfTerm());
        }
        List<StateChange> changes = answer.flag() ? copy(answer.text()) : List.of();
        lastProblem = "";
        return changes;
    }

    private List<StateChange> copy(String users) {
        try {
            return context.member().sharedState().copyUsers(users);
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    private void backOff(List<Waiter> served, Throwable failure) {
        nextFetchMs = context.nowMs() + timeoutMs / RETRIES_PER_TIMEOUT;
        String problem = Failures.reason(failure);
        if (!problem.equals(lastProblem) && !tenure.isOver()) {
            lastProblem = problem;
            LOG.warn("This shard cannot copy the users of shard 0, and goes on with those that it has: {}", problem);
        }
        for (Waiter waiter : served) {
            if (context.nowMs() < waiter.deadlineMs && !tenure.isOver()) {
                waiters.add(waiter);
            } else {
                waiter.copied.completeExceptionally(failure);
            }
        }
    }

    private CompletableFuture<LineReader> callKeeper(Subject subject, Line words, byte[] payload) {
        String keeperId = tenure.record().map().keeper().id();
        Optional<PeerAddress> leader = Optional.ofNullable(inviter)
                .or(() -> context.directory().latest(keeperId).map(Announcement::leader));
        if (leader.isEmpty()) {
            return CompletableFuture.failedFuture(new IOException("no leader of it has been heard from"));
        }
        return context.links()
                .call(
                        new ShardLinks.Callee(leader.get(), keeperId),
                        subject,
                        words,
                        Slice.of(payload),
                        context.timeout());
    }

    private String digest() {
        return context.member().state().usersDigest();
    }

    private static IOException endOfTerm() {
        return new IOException("this node has lost the lead");
    }
}

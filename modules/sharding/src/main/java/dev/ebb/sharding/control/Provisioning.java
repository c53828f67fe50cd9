package dev.ebb.sharding.control;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.state.Proposal;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.state.Tenure;
import dev.ebb.sharding.users.UserCopy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** On the leader of a group that is joining a cluster, takes shard 0's functions, loaded scripts and users. */
final class Provisioning {
    private static final Logger LOG = LoggerFactory.getLogger(Provisioning.class);

    /** How many users' names one line of the log may have. */
    private static final int MAX_NAMES_LOGGED = 20;

    private final ShardContext context;
    private final Tenure tenure;
    private final Replayer replayer;
    private final UserCopy userCopy;

    Provisioning(ShardContext context, Tenure tenure, Replayer replayer, UserCopy userCopy) {
        this.context = context;
        this.tenure = tenure;
        this.replayer = replayer;
        this.userCopy = userCopy;
    }

    /** Completes once the piece has committed. The users come last, so a group that refuses a piece keeps its own. */
    CompletableFuture<Void> take(Provision piece, PeerAddress keeper) {
        replayer.beginBatch();
        int ownLibraries = context.keyspace().libraries().sources().size();
        if (piece.isFirst() && ownLibraries > 0) {
            LOG.warn("This group drops its {} function libraries, and takes the cluster's", ownLibraries);
            replay(Request.of("FUNCTION", "FLUSH"));
        }
        CompletableFuture<?>[] taken = piece.sources().stream().map(this::take).toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(taken)
                .thenCompose(all -> piece.isLast() ? takeUsers(keeper) : CompletableFuture.completedFuture(null))
                .thenCompose(all -> tenure.commit());
    }

    private CompletableFuture<Void> take(Provision.Source source) {
        if (source.kind() == Provision.Kind.LIBRARY) {
            replay(Request.of(List.of(Slice.of("FUNCTION"), Slice.of("LOAD"), source.code())));
            return CompletableFuture.completedFuture(null);
        }
        return context.member()
                .sharedState()
                .answer(new Proposal(Proposal.Type.LOAD_SCRIPT, List.of(source.code())))
                .thenAccept(ruling -> {
                    if (ruling.isError()) {
                        throw new RefusedCall("it cannot take shard 0's scripts: " + ruling.text());
                    }
                });
    }

    private void replay(Request request) {
        ReplayResult result = replayer.apply(request);
        if (result != ReplayResult.APPLIED) {
            throw new RefusedCall("it cannot take shard 0's functions: " + result);
        }
    }

    /**
     * Replaces this group's users with the cluster's, and logs the difference: an operator whose password stops working
     * needs to find out why.
     */
    private CompletableFuture<Void> takeUsers(PeerAddress keeper) {
        Set<String> own =
                Set.copyOf(context.member().state().all(StateChange.Kind.USER).keySet());
        boolean wasOpen = context.engine().access().isOpen();
        return userCopy.takeFrom(keeper).thenAccept(changes -> {
            List<String> replaced = changes.stream()
                    .map(StateChange::name)
                    .filter(own::contains)
                    .sorted()
                    .toList();
            if (!replaced.isEmpty()) {
                LOG.warn(
                        "The cluster's users replace this group's, so sign in here as on {}. That changes or deletes {}"
                                + " of its own, among them {}",
                        keeper.name(),
                        replaced.size(),
                        replaced.stream()
                                .limit(MAX_NAMES_LOGGED)
                                .map(name -> Words.quoteIfNeeded(Slice.of(name)))
                                .toList());
            }
            if (!wasOpen && context.engine().access().isOpen()) {
                LOG.warn("The cluster's default user needs NO PASSWORD, and so neither does this group's any more."
                        + " Send CONFIG SET requirepass to give it one");
            }
        });
    }
}

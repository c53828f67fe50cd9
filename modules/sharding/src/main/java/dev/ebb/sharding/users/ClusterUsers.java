package dev.ebb.sharding.users;

import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.state.Proposal;
import dev.ebb.consensus.state.Ruling;
import dev.ebb.consensus.state.UserAuthority;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.Directory;
import dev.ebb.sharding.state.ShardRecord;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells a member that shard 0 decides its users, from the moment that its group joins a cluster. */
public final class ClusterUsers implements UserAuthority {
    private static final String NO_SHARD = "this group has the users of a cluster of which it is no shard."
            + " Add it to a cluster, or make it one with SHARDS CREATE";

    private final ShardContext context;
    private final Supplier<@Nullable UserCopy> copy;

    /** @param copy gives null unless this node leads */
    public ClusterUsers(ShardContext context, Supplier<@Nullable UserCopy> copy) {
        this.context = context;
        this.copy = copy;
    }

    @Override
    public boolean isElsewhere() {
        ShardRecord record = context.state().current();
        return record != null && !record.keepsMap();
    }

    @Override
    public @Nullable String doubt() {
        if (!isElsewhere()) {
            return null;
        }
        ShardRecord record = requireNonNull(context.state().current());
        String keeperId = record.map().keeper().id();
        Directory directory = context.directory();
        if (!directory.isAnswering(keeperId)) {
            return record.map().find(record.id()).isPresent() ? UserCopy.KEEPER_IS_SILENT : NO_SHARD;
        }
        String keepersDigest = directory.latest(keeperId).orElseThrow().usersDigest();
        return keepersDigest.equals(context.member().state().usersDigest())
                ? null
                : "this node has yet to copy the users of shard 0";
    }

    @Override
    public CompletableFuture<Ruling> decide(Proposal proposal) {
        UserCopy leading = copy.get();
        return leading == null
                ? CompletableFuture.completedFuture(Ruling.tryAgain("the leader has only just been elected"))
                : leading.decide(proposal);
    }
}

package dev.ebb.sharding.users;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.consensus.Member;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.state.Proposal;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.links.Message;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.state.Tenure;
import java.util.concurrent.CompletableFuture;

/** On the leader of shard 0, answers the other shards' calls about users. */
public final class UserKeeper {
    private final Member member;
    private final Tenure tenure;

    public UserKeeper(ShardContext context, Tenure tenure) {
        member = context.member();
        this.tenure = tenure;
    }

    /**
     * Answers {@link Subject#FETCH_USERS}, with no users if the caller has the same. The answer waits for a commit, so it
     * holds every change that had committed when the call began, and none that may be undone.
     */
    public CompletableFuture<Line> fetch(Message call) {
        GroupState state = member.state();
        boolean differs = !call.words().text().equals(state.usersDigest());
        Line answer = new Line().add(differs);
        return tenure.afterCommit(differs ? answer.add(state.encodeUsers()) : answer);
    }

    /** Answers {@link Subject#CHANGE_USERS} with a ruling. */
    public CompletableFuture<Line> change(Message call) {
        return member.sharedState()
                .answer(Proposal.decode(call.payload().toBytes()))
                .thenApply(ruling -> new Line().add(new String(ruling.encode(), UTF_8)));
    }
}

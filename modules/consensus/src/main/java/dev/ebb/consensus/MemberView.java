package dev.ebb.consensus;

import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.commands.GroupView;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.consensus.status.GroupSurvey;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The group as commands and INFO see it: this node's role in its last turn, and what Raft and the peers say now. */
record MemberView(PeerAddress self, RoleMachine roles, Raft raft, PeerMonitor peers, GroupSurvey surveyor)
        implements GroupView {
    @Override
    public boolean isLeading() {
        return roles.leader() != null;
    }

    @Override
    public @Nullable String leaderName() {
        return roles.leaderName();
    }

    @Override
    public boolean isInStep() {
        return roles.isInStep();
    }

    @Override
    public long term() {
        return roles.term();
    }

    @Override
    public long appliedIndex() {
        return roles.appliedIndex();
    }

    @Override
    public List<PeerAddress> members() {
        return raft.members();
    }

    @Override
    public List<String> liveFollowers() {
        return isLeading()
                ? peers.liveFollowers().stream().map(FollowerProgress::name).toList()
                : List.of();
    }

    @Override
    public GroupStatus survey() {
        return surveyor.take(leaderName());
    }

    @Override
    public Optional<String> obstacle() {
        return roles.following().obstacle();
    }

    @Override
    public CompletableFuture<Mark> commitOf(long offset) {
        return requireNonNull(roles.leader()).commitOf(offset);
    }
}

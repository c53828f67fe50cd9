package dev.ebb.consensus.commands;

import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.consensus.status.MemberStatus;
import dev.ebb.consensus.status.StagedGroup;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One node's view of a {@link StagedGroup}. */
final class StagedView implements GroupView {
    final CompletableFuture<Mark> commit = new CompletableFuture<>();
    String obstacle;

    private final StagedGroup group;
    private final StagedGroup.Node own;

    StagedView(StagedGroup group, StagedGroup.Node own) {
        this.group = group;
        this.own = own;
    }

    @Override
    public PeerAddress self() {
        return own.address;
    }

    @Override
    public boolean isLeading() {
        return group.leader == own;
    }

    @Override
    public String leaderName() {
        return group.leader.address.name();
    }

    @Override
    public boolean isInStep() {
        return true;
    }

    @Override
    public long term() {
        return 1;
    }

    @Override
    public long appliedIndex() {
        return own.appliedIndex;
    }

    @Override
    public List<PeerAddress> members() {
        return own.raft.members();
    }

    @Override
    public List<String> liveFollowers() {
        return survey().fitFollowers().stream().map(MemberStatus::name).toList();
    }

    @Override
    public GroupStatus survey() {
        return own.status();
    }

    @Override
    public Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    @Override
    public CompletableFuture<Mark> commitOf(long offset) {
        return commit;
    }
}

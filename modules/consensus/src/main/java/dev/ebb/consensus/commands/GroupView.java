package dev.ebb.consensus.commands;

import dev.ebb.consensus.setup.PeerAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The group, as this node knows it. */
public interface GroupView {
    PeerAddress self();

    boolean isLeading();

    /** Null while no leader is known to be serving. */
    @Nullable
    String leaderName();

    /** Whether this node leads, or follows a leader and has caught up with it. */
    boolean isInStep();

    long term();

    long appliedIndex();

    List<PeerAddress> members();

    /** On the leader, the names of the followers that are answering. */
    List<String> liveFollowers();

    default Optional<PeerAddress> member(@Nullable String name) {
        return members().stream().filter(peer -> peer.name().equals(name)).findFirst();
    }

    default Optional<PeerAddress> leader() {
        return member(leaderName());
    }
}

package dev.ebb.consensus.commands;

import dev.ebb.consensus.setup.Peer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The group, as this node knows it. */
public interface GroupView {
    Peer self();

    boolean isLeading();

    /** Null while no leader is known to be serving. */
    @Nullable
    String leaderName();

    /** Whether this node leads, or follows a leader and has caught up with it. */
    boolean isInStep();

    long term();

    long appliedIndex();

    List<Peer> members();

    /** On the leader, the names of the followers that are answering. */
    List<String> liveFollowers();

    default Optional<Peer> member(@Nullable String name) {
        return members().stream().filter(peer -> peer.name().equals(name)).findFirst();
    }

    default Optional<Peer> leader() {
        return member(leaderName());
    }
}

package dev.ebb.consensus.commands;

import dev.ebb.commands.Errors;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.status.GroupStatus;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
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

    /** How each member is doing now. */
    GroupStatus survey();

    /** What keeps this node from joining, or from applying the log. */
    Optional<String> obstacle();

    /** On the leader, completes once the effect stream has committed up to this offset. */
    CompletableFuture<Mark> commitOf(long offset);

    /** Refuses the running command unless this node leads. */
    default void checkLeading() {
        if (!isLeading()) {
            throw Errors.of("only the leader takes this command, and that is "
                    + Objects.toString(leaderName(), "nobody just now"));
        }
    }

    default Optional<PeerAddress> member(@Nullable String name) {
        return members().stream().filter(peer -> peer.name().equals(name)).findFirst();
    }

    default Optional<PeerAddress> leader() {
        return member(leaderName());
    }
}

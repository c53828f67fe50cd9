package dev.ebb.consensus.raft;

import dev.ebb.consensus.setup.PeerAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The group, as another node knows it. */
public record PeerView(boolean hasLog, @Nullable String leaderName, List<PeerAddress> members) {
    public static final PeerView NO_LOG = new PeerView(false, null, List.of());

    public Optional<PeerAddress> leader() {
        return members.stream().filter(peer -> peer.name().equals(leaderName)).findFirst();
    }
}

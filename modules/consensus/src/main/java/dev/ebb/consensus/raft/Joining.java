package dev.ebb.consensus.raft;

import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a node with no log becomes a member. It may be one that has lost its disk, whose vote could elect a leader that
 * lacks acknowledged writes. So it has no part in the group, and cannot vote, until either of these holds:
 *
 * <ul>
 * <li>It is the first peer, and every other has answered that it has no log either. It founds the group alone.
 * <li>The group has committed a list of members without it. It asks to be added, which Ratis does once it has caught up.
 * </ul>
 */
final class Joining {
    private static final Logger LOG = LoggerFactory.getLogger(Joining.class);
    private static final long PAUSE_MS = 200;

    /** This node's part of the group. */
    interface Local {
        boolean exists();

        boolean isMember();

        void create(List<RaftPeer> members) throws IOException;
    }

    private final Peers peers;
    private final RaftPeer self;
    private final List<RaftPeer> others;
    private final boolean mayFound;
    private final Local local;
    private final Path marker;
    private String lastObstacle = "";

    /** @param marker a file that exists from this node's removal until it is a member again */
    Joining(Peers peers, PeerAddress self, List<PeerAddress> listed, Local local, Path marker) {
        this.peers = peers;
        this.local = local;
        this.marker = marker;
        this.self = Peers.member(self);
        others = listed.stream()
                .filter(peer -> !peer.equals(self))
                .map(Peers::member)
                .toList();
        mayFound = listed.get(0).equals(self);
    }

    /** Tries until it is a member. It throws only what another try would not mend. */
    void run() throws IOException, InterruptedException {
        try (peers) {
            for (String obstacle = attempt(); obstacle != null; obstacle = attempt()) {
                if (!obstacle.equals(lastObstacle)) {
                    LOG.info("Not a member of the group yet: {}", obstacle);
                }
                lastObstacle = obstacle;
                Thread.sleep(PAUSE_MS);
            }
        }
        Files.deleteIfExists(marker);
    }

    /** Returns what is in the way, or null once it is a member. */
    private @Nullable String attempt() throws IOException {
        List<RaftPeerId> silent = new ArrayList<>();
        boolean anyHasGroup = false;
        for (RaftPeer other : others) {
            Peers.View view = viewOf(other);
            if (view == null) {
                silent.add(other.getId());
                continue;
            }
            anyHasGroup |= view.hasGroup();
            Optional<RaftPeer> leader = view.members().stream()
                    .filter(member -> member.getId().equals(view.leader()))
                    .findFirst();
            if (leader.isPresent()) {
                return joinThrough(leader.get());
            }
        }
        if (anyHasGroup || local.exists()) {
            return "its members have no leader";
        }
        if (!silent.isEmpty()) {
            return "a new group needs an answer from every peer, and has none from " + silent;
        }
        if (!mayFound) {
            return "the first peer has yet to found it";
        }
        LOG.info("Founding a new group");
        local.create(List.of(self));
        return null;
    }

    private @Nullable String joinThrough(RaftPeer leader) throws IOException {
        Peers.View view = viewOf(leader);
        if (view == null) {
            return "the leader " + leader.getId() + " does not answer";
        }
        List<RaftPeer> rest = view.members().stream()
                .filter(member -> !member.getId().equals(self.getId()))
                .toList();
        if (!local.exists()) {
            if (!changes(leader, view.members(), rest)) {
                return "the leader " + leader.getId()
                        + " has yet to confirm that the group does not count on this node's lost log";
            }
            Files.writeString(marker, "");
            local.create(List.of());
            return joinThrough(leader);
        }
        boolean added = changes(
                leader,
                view.members(),
                Stream.concat(rest.stream(), Stream.of(self)).toList());
        return added && local.isMember() ? null : "it is catching up with the leader " + leader.getId();
    }

    private boolean changes(RaftPeer leader, List<RaftPeer> members, List<RaftPeer> newMembers) {
        try {
            peers.change(leader, members, newMembers);
            return true;
        } catch (IOException e) {
            LOG.debug("{} does not change the members: {}", leader.getId(), e.toString());
            return false;
        }
    }

    private Peers.@Nullable View viewOf(RaftPeer peer) {
        try {
            return peers.ask(peer);
        } catch (IOException e) {
            LOG.debug("No answer from {}: {}", peer.getId(), e.toString());
            return null;
        }
    }
}

package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.ratis.client.impl.ClientProtoUtils;
import org.apache.ratis.proto.RaftProtos.FollowerInfoProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts an election as soon as the leader has been silent for the election time-out.
 *
 * <p>Ratis takes twice as long. Its follower sleeps for a random time-out, and then stands only if the leader was silent
 * throughout. A peer that has heard from the leader a little later refuses the pre-vote, and that costs another sleep.
 * Here the pre-vote begins on time, and is repeated until a majority grants it. Only then is Ratis told to stand.
 *
 * <p>Followers take turns in the order of their names, so that they do not split the vote. This only hastens the first
 * election after a leader: Ratis still conducts it, and its own timer starts any further one.
 */
final class Candidacy {
    private static final Logger LOG = LoggerFactory.getLogger(Candidacy.class);
    private static final int TURNS_PER_TIMEOUT = 10;

    private final PreVotes preVotes;
    private final long timeoutMs;
    private @Nullable Poll poll;
    private long lastCheckMs;
    private long awakeSinceMs;
    private long nextRehearsalMs = Long.MIN_VALUE;

    Candidacy(PreVotes preVotes, Duration electionTimeout) {
        this.preVotes = preVotes;
        timeoutMs = electionTimeout.toMillis();
    }

    /** One thread calls it, many times in an election time-out. */
    void check(RaftServer.Division own, long nowMs) {
        // A long gap between two checks means that this process or its machine was suspended. The leader's silence
        // during that gap proves nothing.
        if (nowMs - lastCheckMs > timeoutMs / 2) {
            awakeSinceMs = nowMs;
        }
        lastCheckMs = nowMs;
        List<RaftPeerId> members = own.getRaftConf().getCurrentPeers().stream()
                .map(RaftPeer::getId)
                .sorted(Comparator.comparing(RaftPeerId::toString))
                .toList();
        if (own.getInfo().isLeader() || !members.contains(own.getId())) {
            poll = null;
            return;
        }
        if (nowMs >= nextRehearsalMs) {
            nextRehearsalMs = nowMs + timeoutMs;
            members.stream().filter(peer -> !peer.equals(own.getId())).forEach(peer -> preVotes.rehearse(own, peer));
        }
        pollIfDue(own, members, nowMs - awakeSinceMs);
    }

    private void pollIfDue(RaftServer.Division own, List<RaftPeerId> members, long awakeMs) {
        long term = own.getInfo().getCurrentTerm();
        RaftPeerId leader = own.getInfo().getLeaderId();
        List<RaftPeerId> followers =
                members.stream().filter(member -> !member.equals(leader)).toList();
        int turn = followers.indexOf(own.getId());
        if (leader == null
                || Math.min(silentMs(own), awakeMs) < timeoutMs + turn * timeoutMs / TURNS_PER_TIMEOUT
                || !own.getRaftConf().getPreviousPeers().isEmpty()) {
            poll = null;
            return;
        }
        TermIndex lastEntry = own.getRaftLog().getLastEntryTermIndex();
        if (lastEntry == null || lastEntry.getTerm() != term) {
            return;
        }
        if (poll == null || !poll.lastEntry.equals(lastEntry)) {
            poll = new Poll(own, leader, lastEntry, members.size() / 2, turn == 0);
        }
        followers.stream().filter(peer -> !peer.equals(own.getId())).forEach(poll::ask);
    }

    /**
     * For how long Ratis has heard nothing from the leader. That is 0 while an append is still being processed. Ratis
     * also restarts this timer when it grants a pre-vote.
     */
    private static long silentMs(RaftServer.Division own) {
        if (!own.getInfo().isFollower()) {
            return 0;
        }
        FollowerInfoProto follower = own.getInfo().getRoleInfoProto().getFollowerInfo();
        return follower.getOutstandingOp() > 0 ? 0 : follower.getLeaderInfo().getLastRpcElapsedTimeMs();
    }

    /**
     * The pre-votes collected during one silence of the leader. A peer that has granted one refuses the next request,
     * so grants are remembered across requests.
     */
    private final class Poll {
        private final Set<RaftPeerId> granted = new HashSet<>();
        private final RaftServer.Division own;
        private final RaftPeerId leader;
        private final TermIndex lastEntry;
        private final int needed;
        private final boolean isFirstInTurn;

        Poll(RaftServer.Division own, RaftPeerId leader, TermIndex lastEntry, int needed, boolean isFirstInTurn) {
            this.own = own;
            this.leader = leader;
            this.lastEntry = lastEntry;
            this.needed = needed;
            this.isFirstInTurn = isFirstInTurn;
        }

        void ask(RaftPeerId peer) {
            preVotes.ask(own, peer, lastEntry.getTerm(), lastEntry, () -> {
                // Of two followers that have granted each other's pre-votes, the first in turn stands.
                if (completesMajority(peer) && (isFirstInTurn || silentMs(own) >= timeoutMs)) {
                    stand();
                }
            });
        }

        private synchronized boolean completesMajority(RaftPeerId peer) {
            return granted.add(peer) && granted.size() == needed;
        }

        /**
         * Makes Ratis start an election at once, by sending it the request with which a leader transfers its
         * leadership. Ratis refuses it if the term has moved on since.
         */
        private void stand() {
            LOG.warn("Standing for election, as the leader {} has fallen silent", leader);
            try {
                own.getRaftServer()
                        .startLeaderElection(StartLeaderElectionRequestProto.newBuilder()
                                .setServerRequest(ClientProtoUtils.toRaftRpcRequestProtoBuilder(
                                        RaftGroupMemberId.valueOf(leader, Peers.GROUP), own.getId()))
                                .setLeaderLastEntry(lastEntry.toProto())
                                .build());
            } catch (IOException | RuntimeException e) {
                LOG.warn("Cannot stand for election: {}", Failures.reason(e));
            }
        }
    }
}

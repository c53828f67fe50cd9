package dev.ebb.consensus.ratis;

import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.ratis.client.impl.ClientProtoUtils;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.util.function.CheckedRunnable;

/**
 * Sends pre-votes, which ask other members whether they would vote for this one, over the channels that Ratis uses in
 * an election.
 *
 * <p>A follower has no other use for those channels. So an election would first have to connect and load gRPC's
 * classes, or would find a channel still in its back-off from an earlier failure. A <em>rehearsal</em> keeps a channel
 * ready: it is a pre-vote that claims an empty log, so the peer refuses it and nothing changes.
 */
final class PreVotes {
    private static final TermIndex EMPTY_LOG = TermIndex.valueOf(0, 0);

    private final Set<RaftPeerId> beingAsked = ConcurrentHashMap.newKeySet();
    private final Set<RaftPeerId> beingRehearsed = ConcurrentHashMap.newKeySet();
    /** For each peer, the term of the last rehearsal that need not be repeated. */
    private final Map<RaftPeerId, Long> rehearsedTerms = new ConcurrentHashMap<>();

    private final Executor errands;

    /** @param errands runs what waits for the network */
    PreVotes(Executor errands) {
        this.errands = errands;
    }

    /** Does nothing while the last question to that peer is open. */
    void ask(RaftServer.Division own, RaftPeerId peer, long term, TermIndex lastEntry, Runnable onGranted) {
        start(beingAsked, peer, () -> {
            RequestVoteReplyProto reply = send(own, peer, term, lastEntry);
            if (reply.getServerReply().getSuccess() && reply.getTerm() <= term) {
                onGranted.run();
            }
        });
    }

    /** Once in a term is enough while there is a leader. Without one, elections are failing, and spoiling channels. */
    void rehearse(RaftServer.Division own, RaftPeerId peer) {
        long term = own.getInfo().getCurrentTerm();
        if (own.getInfo().getLeaderId() == null || rehearsedTerms.getOrDefault(peer, -1L) != term) {
            rehearsedTerms.put(peer, term);
            start(beingRehearsed, peer, () -> send(own, peer, term, EMPTY_LOG));
        }
    }

    private void start(Set<RaftPeerId> busy, RaftPeerId peer, CheckedRunnable<IOException> question) {
        if (busy.add(peer)) {
            errands.execute(() -> {
                try {
                    question.run();
                } catch (IOException | RuntimeException e) {
                    // A peer that does not answer gives no vote, and is asked again.
                } finally {
                    busy.remove(peer);
                }
            });
        }
    }

    private RequestVoteReplyProto send(RaftServer.Division own, RaftPeerId peer, long term, TermIndex lastEntry)
            throws IOException {
        RaftServerRpc rpc = own.getRaftServer().getServerRpc();
        try {
            return rpc.requestVote(RequestVoteRequestProto.newBuilder()
                    .setServerRequest(ClientProtoUtils.toRaftRpcRequestProtoBuilder(own.getMemberId(), peer))
                    .setPreVote(true)
                    .setCandidateTerm(term)
                    .setCandidateLastEntry(lastEntry.toProto())
                    .build());
        } catch (StatusRuntimeException e) {
            // A leader's appenders use the channel, and cut its back-off short themselves.
            if (e.getStatus().getCode() == Status.Code.UNAVAILABLE
                    && !own.getInfo().isLeader()) {
                rehearsedTerms.remove(peer);
                rpc.handleException(peer, e, true);
            }
            throw e;
        }
    }
}

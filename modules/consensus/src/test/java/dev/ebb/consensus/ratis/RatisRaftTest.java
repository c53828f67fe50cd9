package dev.ebb.consensus.ratis;

import static dev.ebb.consensus.ratis.RatisNodes.PATIENCE;
import static dev.ebb.consensus.ratis.RatisNodes.succeeds;
import static dev.ebb.consensus.ratis.RatisNodes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.members.LeadGuard;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.members.Vitals;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.ratis.client.impl.ClientProtoUtils;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.util.CodeInjectionForTesting;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RatisRaftTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final String TOLD_TO_STAND = "RaftServerImpl.startLeaderElection";

    private RatisNodes nodes;
    private int leader;
    private int follower;
    private int other;

    @BeforeEach
    void startGroup(@TempDir Path folder) throws IOException {
        nodes = new RatisNodes(folder);
        nodes.startGroup();
        findRoles();
    }

    @AfterEach
    void stop() {
        CodeInjectionForTesting.remove(TOLD_TO_STAND);
        nodes.close();
    }

    @Test
    void aLeaderWhoseSyncHangsIsRelievedByItsGuard() {
        RatisRaft stalled = nodes.raft(leader);
        List<Runnable> watches = IntStream.range(0, 3).mapToObj(this::watchOf).toList();
        try (HangingDisk disk = new HangingDisk(nameOf(leader))) {
            CompletableFuture<Long> unsynced = nodes.append(leader, 10);

            until("another node to lead", () -> {
                watches.forEach(Runnable::run);
                return nodes.raft(follower).status().leads()
                        || nodes.raft(other).status().leads();
            });

            assertThat(succeeds(unsynced)).isFalse();
            assertThat(succeeds(nodes.append(nodes.leader(), 10))).isTrue();
            assertThat(stalled.stalledMs()).isPositive();
            assertThat(stalled.followers()).isEmpty();
            until(
                    "it to follow",
                    () -> nameOf(nodes.leader()).equals(stalled.status().leader()));
        }
        until("the stall to end", () -> stalled.stalledMs() == 0);
    }

    @Tag("soak")
    @Test
    void aLeaderWhoseSyncHangsInAChangeOfMembersStepsDown() {
        RatisRaft stalled = nodes.raft(leader);
        long term = stalled.status().term();
        try (HangingDisk disk = new HangingDisk(nameOf(leader))) {
            List<PeerAddress> rest = List.of(nodes.address(leader), nodes.address(follower));

            assertThat(succeeds(stalled.changeMembers(nodes.address(leader), stalled.members(), rest)))
                    .isFalse();

            assertThat(stalled.status()).isNotEqualTo(new RaftStatus(term, true, nameOf(leader)));
        }
    }

    @Test
    void aFollowerWhoseSyncHangsHoldsUpNeitherTheGroupNorItsOwnReaders() throws IOException {
        long before = nodes.append(leader, 10).join();
        until("the follower to hear of it", () -> nodes.raft(follower).committedIndex() == before);
        long last = before;
        try (HangingDisk disk = new HangingDisk(nameOf(follower))) {
            for (int i = 0; i < 20; i++) {
                last = nodes.append(leader, 1 << 20).join();
            }

            until("the stall to show", () -> nodes.raft(follower).stalledMs() > 100);
            assertThat(nodes.raft(follower).read(before)).isNotNull();
            assertThat(matchIndexOf(follower)).isEqualTo(before);
            assertThat(matchIndexOf(other)).isEqualTo(last);
        }
        long end = last;
        until("the follower to catch up", () -> nodes.raft(follower).committedIndex() == end);
    }

    @Test
    void anEntryIsNotAcknowledgedOnceItsTermHasEnded() {
        nodes.stop(other);
        RatisRaft voter = nodes.raft(follower);
        long term = voter.status().term();
        CompletableFuture<Long> overtaken;
        try (HangingDisk disk = new HangingDisk(nameOf(follower))) {
            overtaken = nodes.append(leader, 10);
            until("the entry to arrive", () -> voter.stalledMs() > 0);

            askForVote(other, follower, term + 1);
        }

        assertThat(succeeds(overtaken)).isFalse();
    }

    @Test
    void followersElectTheNextLeaderWithoutWaitingForRatisAndItHasNotHeardFromTheDeadOne() throws IOException {
        AtomicBoolean wasTold = new AtomicBoolean();
        CodeInjectionForTesting.put(TOLD_TO_STAND, (node, remote, arguments) -> wasTold.getAndSet(true));
        // Ratis's own timer comes first now and then.
        for (int round = 0; round < 10 && !wasTold.get(); round++) {
            int dead = leader;
            nodes.stop(dead);
            findRoles();
            assertThat(progressOf(dead).silentMs()).isGreaterThan(TIMEOUT.toMillis());
            assertThat(progressOf(dead).matchIndex()).isEqualTo(-1);
            nodes.start(dead);
            until("it to follow", () -> matchIndexOf(dead) >= 0);
        }
        assertThat(wasTold).isTrue();
    }

    @Tag("soak")
    @Test
    void aFollowerThatIsLeftAloneDoesNotRaiseItsTerm() {
        RatisRaft alone = nodes.raft(follower);
        nodes.stop(other);
        long term = alone.status().term();
        nodes.stop(leader);

        until("it to give the leader up", () -> alone.status().leader() == null);

        assertThat(alone.status().term()).isEqualTo(term);
    }

    @Tag("soak")
    @Test
    void aJoinThatNobodyAnswersEndsWhileWritesGoOn() {
        RatisRaft raft = nodes.raft(leader);
        List<PeerAddress> members = raft.members();
        List<PeerAddress> rest = List.of(nodes.address(leader), nodes.address(follower));
        raft.changeMembers(nodes.address(leader), members, rest).join();
        nodes.stop(other);

        CompletableFuture<?> join = raft.changeMembers(nodes.address(leader), rest, members);
        until("the join to be given up", () -> succeeds(nodes.append(leader, 10)) && join.isDone());

        assertThatThrownBy(join::join).hasMessageContaining("NOPROGRESS");
        assertThat(succeeds(raft.handOver(nameOf(follower), PATIENCE))).isTrue();
    }

    /** What a member that is fit in every other way does in each tick. */
    private Runnable watchOf(int node) {
        RatisRaft raft = nodes.raft(node);
        Clock clock = new Clock(System::currentTimeMillis, System::nanoTime);
        Vitals vitals = new Vitals(nameOf(node), 16, raft, clock, TIMEOUT);
        PeerMonitor peers = new PeerMonitor(nodes.address(node), vitals, raft, raft.links(), clock, TIMEOUT);
        LeadGuard guard = new LeadGuard(raft, vitals, peers, TIMEOUT, () -> 0);
        return () -> {
            vitals.noteTurn(Fitness.FIT, raft.committedIndex());
            peers.advance();
            guard.check();
        };
    }

    private void findRoles() {
        leader = nodes.leader();
        follower = (leader + 1) % 3;
        other = (leader + 2) % 3;
    }

    private String nameOf(int node) {
        return nodes.address(node).name();
    }

    private long matchIndexOf(int node) {
        return progressOf(node).matchIndex();
    }

    private FollowerProgress progressOf(int node) {
        return nodes.raft(nodes.leader()).followers().stream()
                .filter(progress -> progress.name().equals(nameOf(node)))
                .findFirst()
                .orElseThrow();
    }

    private void askForVote(int candidate, int voter, long term) {
        RaftGroupMemberId from = RaftGroupMemberId.valueOf(RaftPeerId.valueOf(nameOf(candidate)), Peers.GROUP);
        try (PeerChannels channels = new PeerChannels(PeerAddress::raftAddress, null)) {
            RequestVoteReplyProto reply = RaftServerProtocolServiceGrpc.newBlockingStub(
                            channels.to(nodes.address(voter)))
                    .requestVote(RequestVoteRequestProto.newBuilder()
                            .setServerRequest(ClientProtoUtils.toRaftRpcRequestProtoBuilder(
                                    from, RaftPeerId.valueOf(nameOf(voter))))
                            .setCandidateTerm(term)
                            .build());
            assertThat(reply.getTerm()).isEqualTo(term);
        }
    }
}

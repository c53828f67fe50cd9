package dev.ebb.consensus.status;

import dev.ebb.base.time.Clock;
import dev.ebb.commands.TestNode;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.members.Vitals;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.OlderReleaseException;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.raft.RaftStatus;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Three nodes that trade real reports, over links and a Raft that the test sets by hand. At first {@code a} leads. */
public final class StagedGroup {
    private static final Duration ELECTION_TIMEOUT = Duration.ofSeconds(1);
    private static final long STEP_MS = 50;

    public final Node a;
    public final Node b;
    public final Node c;
    public final List<Node> members = new ArrayList<>();
    public Node leader;
    public long committedIndex = 10;

    private final TestNode time;
    private final Clock clock;

    /** @param time owns the clock */
    public StagedGroup(TestNode time) {
        this.time = time;
        clock = time.engine.keyspace().clock();
        a = new Node("a:1:11");
        b = new Node("b:2:12");
        c = new Node("c:3:13");
        members.addAll(List.of(a, b, c));
        leader = a;
        pass(STEP_MS);
    }

    public void pass(long millis) {
        for (long passed = 0; passed < millis; passed += STEP_MS) {
            time.advance(STEP_MS);
            members.forEach(Node::turn);
            members.forEach(node -> node.peers.advance());
        }
    }

    public final class Node implements Links {
        public final PeerAddress address;
        public final Raft raft = (Raft) Proxy.newProxyInstance(
                Raft.class.getClassLoader(),
                new Class<?>[] {Raft.class},
                (proxy, method, arguments) -> raftAnswer(method.getName()));
        public final GroupSurvey survey;
        public final List<Node> unreachable = new ArrayList<>();
        public Fitness fitness = Fitness.FIT;
        public long storedIndex = 10;
        public long appliedIndex = 10;
        public boolean isOfOlderRelease;
        public boolean hasDamagedFolder;

        private final Vitals vitals;
        private final PeerMonitor peers;
        private Handler reports;
        private long heardByLeaderMs;

        Node(String text) {
            address = PeerAddress.parse(text);
            vitals = new Vitals(address.name(), 16, raft, clock, ELECTION_TIMEOUT);
            peers = new PeerMonitor(address, vitals, raft, this, clock, ELECTION_TIMEOUT);
            survey = new GroupSurvey(address, vitals, peers, raft, clock, ELECTION_TIMEOUT);
        }

        public GroupStatus status() {
            return survey.take(leader.address.name());
        }

        public void cutOff() {
            unreachable.addAll(members);
        }

        @Override
        public CompletableFuture<byte[]> call(PeerAddress peer, Topic topic, byte[] request, Duration patience) {
            Node called = members.stream()
                    .filter(node -> node.address.equals(peer))
                    .findFirst()
                    .orElseThrow();
            if (isOfOlderRelease || !reaches(called)) {
                return CompletableFuture.failedFuture(new IOException("no route"));
            }
            return called.isOfOlderRelease
                    ? CompletableFuture.failedFuture(new OlderReleaseException(peer.name()))
                    : called.reports.answer(request);
        }

        @Override
        public void serve(Topic topic, Handler handler) {
            reports = handler;
        }

        private void turn() {
            vitals.noteTurn(fitness, appliedIndex);
            if (reaches(leader)) {
                heardByLeaderMs = clock.monotonicMs();
            }
        }

        private boolean reaches(Node other) {
            return !unreachable.contains(other) && !other.unreachable.contains(this);
        }

        private Object raftAnswer(String method) {
            return switch (method) {
                case "status" -> new RaftStatus(1, this == leader, leader.address.name());
                case "members" -> members.stream().map(node -> node.address).toList();
                case "committedIndex" -> this == leader ? committedIndex : Math.min(committedIndex, storedIndex);
                case "committedIndexOf" -> -1L;
                case "stalledMs" -> 0L;
                case "hasDamagedFolder" -> hasDamagedFolder;
                case "checkpoint" -> null;
                case "followers" ->
                    members.stream()
                            .filter(node -> this == leader && node != this)
                            .map(node -> new FollowerProgress(
                                    node.address.name(), clock.monotonicMs() - node.heardByLeaderMs, node.storedIndex))
                            .toList();
                default -> throw new UnsupportedOperationException(method);
            };
        }
    }
}

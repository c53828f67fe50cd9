package dev.ebb.consensus.ratis;

import static dev.ebb.consensus.raft.Links.Topic.REPORT;
import static dev.ebb.consensus.raft.Links.Topic.TERM;
import static dev.ebb.consensus.ratis.RatisNodes.PATIENCE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.OlderReleaseException;
import dev.ebb.consensus.raft.PeerView;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RaftPortLinksTest {
    private static final byte[] PING = {1, 2, 3};

    private RatisNodes nodes;
    private PeerAddress peer;

    @BeforeEach
    void plan(@TempDir Path folder) {
        nodes = new RatisNodes(folder);
        peer = nodes.address(1);
    }

    @AfterEach
    void stop() {
        nodes.close();
    }

    @Test
    void nodesWithNoLogTradeLargeMessagesAndAnswersMayOvertakeEachOther() throws IOException {
        Links caller = nodes.start(0).links();
        Links callee = nodes.start(1).links();
        assertThatThrownBy(caller.call(peer, REPORT, PING, PATIENCE)::join).hasMessageContaining("still starting");
        CompletableFuture<byte[]> late = new CompletableFuture<>();
        callee.serve(REPORT, request -> request.length == 0 ? late : completedFuture(request));
        callee.serve(TERM, request -> {
            throw new IllegalStateException("out of order");
        });
        byte[] large = new byte[9 << 20];
        new Random(1).nextBytes(large);

        CompletableFuture<byte[]> first = caller.call(peer, REPORT, new byte[0], PATIENCE);
        assertThat(caller.call(peer, REPORT, large, PATIENCE).join()).isEqualTo(large);
        assertThatThrownBy(caller.call(peer, TERM, PING, PATIENCE)::join).hasMessageContaining("out of order");
        assertThat(first).isNotDone();
        late.complete(PING);
        assertThat(first.join()).isEqualTo(PING);
    }

    @Test
    void theFirstCallAfterAPeerHasBeenUpgradedReachesIt() throws Exception {
        Links caller = nodes.start(0).links();
        Server older = NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", peer.raftPort()))
                .build()
                .start();
        try {
            assertThatThrownBy(caller.call(peer, TERM, PING, PATIENCE)::join)
                    .hasRootCauseInstanceOf(OlderReleaseException.class);
        } finally {
            older.shutdownNow().awaitTermination();
        }
        for (int i = 0; i < 5; i++) {
            assertThatThrownBy(caller.call(peer, TERM, PING, PATIENCE)::join).hasMessageContaining("cannot be reached");
        }

        nodes.start(1).links().serve(TERM, CompletableFuture::completedFuture);

        assertThat(caller.call(peer, TERM, PING, PATIENCE).join()).isEqualTo(PING);
    }

    @Test
    void callsFollowTheRoutes() throws IOException {
        String route = peer.name() + "=" + nodes.address(2).raftAddress();
        RatisRaft caller = nodes.start(0, Map.of("consensus-routes", route));
        nodes.start(2).links().serve(TERM, CompletableFuture::completedFuture);

        assertThat(caller.links().call(peer, TERM, PING, PATIENCE).join()).isEqualTo(PING);
        assertThat(caller.ask(peer).join()).isEqualTo(PeerView.NO_LOG);
    }

    @Test
    void whatWaitsForAPausedPeerIsBoundedAndEnds() throws IOException {
        Links caller = nodes.start(0).links();
        try (ServerSocket paused = new ServerSocket(peer.raftPort(), 10, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(caller.call(peer, TERM, PING, Duration.ofMillis(1))::join)
                    .hasMessageContaining("has not answered in time");
            List<CompletableFuture<byte[]>> waiting = Stream.generate(() -> caller.call(peer, TERM, PING, PATIENCE))
                    .limit(LinkStream.MAX_OPEN_CALLS)
                    .toList();
            assertThatThrownBy(caller.call(peer, TERM, PING, PATIENCE)::join).hasMessageContaining("too many calls");

            nodes.stop(0);

            assertThatThrownBy(waiting.get(0)::join).hasMessageContaining("this node is stopping");
            assertThatThrownBy(caller.call(peer, TERM, PING, PATIENCE)::join).hasMessageContaining("is stopping");
        }
    }
}

package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.GroupMachine.Ending;
import dev.ebb.consensus.simulation.SimulatedNetwork.Traffic;
import dev.ebb.resp.Reply;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.simulation.SilentLog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** How a leader answers reads, and how it hands over. */
@ExtendWith(SilentLog.class)
class LeadingTest {
    @AutoClose
    private final SimulatedGroup group = new SimulatedGroup(3);

    private GroupMachine leader;
    private GroupMachine heir;

    @BeforeEach
    void startTheGroup() {
        leader = group.start();
        heir = group.allBut(leader).get(0);
        leader.call("SET k old");
        group.runFor(2 * TIMEOUT);
    }

    @Test
    void readsWriteNothingToTheLog() {
        String before = leader.info("consensus_commit_index");
        Caller client = leader.connect();

        for (int i = 0; i < 100; i++) {
            assertThat(client.call("GET k")).isEqualTo(Reply.bulk("old"));
        }

        assertThat(leader.info("consensus_commit_index")).isEqualTo(before);
    }

    @Test
    void aLeaderThatWasPausedAnswersNoStaleRead() {
        Caller client = leader.connect();
        client.call("GET k");
        leader.pause(5 * TIMEOUT);
        // Its Raft hears nothing of the new term, so only its own check can stop the reply.
        for (GroupMachine other : group.allBut(leader)) {
            group.network().cut(other, leader, Traffic.RAFT, 20 * TIMEOUT);
        }
        group.awaitLeaderAmong(group.allBut(leader)).call("SET k new");

        CompletableFuture<Reply> read = client.post("GET k");
        group.await("the read has ended", read::isDone);

        assertThat(read).isCompletedWithValue(null);
    }

    @Test
    void aLeaderThatIsCutOffAnswersNoRead() {
        Caller client = leader.connect();
        group.isolate(leader, 20 * TIMEOUT);

        CompletableFuture<Reply> read = client.post("GET k");
        group.await("the read has ended", read::isDone);

        assertThat(read).isCompletedWithValue(null);
    }

    @Test
    void aPlannedHandOverDismissesHeldCommandsAndRebuildsNothing() {
        Caller idle = leader.connect();
        Caller held = leader.connect();
        // The hand-over has to wait for this write, which the disk holds up.
        leader.connect().post("SET k settled");
        leader.stallDisk(TIMEOUT);
        group.runFor(TIMEOUT / 2);
        CompletableFuture<Reply> failover = leader.connect().post("FAILOVER TO " + heir.hostAndPort());
        group.runFor(TIMEOUT / 3);

        Reply reply = held.call("SET k held");

        assertThat(failover).isCompletedWithValue(Reply.ok());
        assertThat(reply.text()).startsWith("READONLY").contains("did not run");
        assertThat(group.awaitWhole()).isSameAs(heir);
        assertThat(heir.call("GET k")).isEqualTo(Reply.bulk("settled"));
        assertThat(List.of(idle, held)).noneMatch(Caller::isOpen);
        assertThat(leader.rebuilds()).isZero();
        assertThat(leader.call("GET k")).isEqualTo(Reply.bulk("settled"));
    }

    @Test
    void aWriteIsNotAcknowledgedIfTheLeadEndsInTheTurnThatBeginsAHandOver() {
        Caller client = leader.connect();
        client.call("PING");
        List<Reply> replies = new ArrayList<>();
        client.onPush(replies::add);
        List<Connection> connections = leader.process().core().clients().all();

        // Both commands run, and Raft steps down, with no turn between them.
        connections.get(connections.size() - 1).receive(US_ASCII.encode("SET k lost\r\nFAILOVER\r\n"));
        leader.process().raft().peer().stepDown(0);
        group.await("its connection has closed", () -> !client.isOpen());

        assertThat(group.awaitWhole().call("GET k")).isEqualTo(Reply.bulk("old"));
        assertThat(replies).isEmpty();
    }

    @Test
    void aLeaderWhoseWritesDidNotCommitRebuilds() {
        group.isolate(leader, 5 * TIMEOUT);
        leader.connect().post("SET k lost");
        group.awaitLeaderAmong(group.allBut(leader));

        group.awaitWhole();

        assertThat(leader.rebuilds()).isOne();
        assertThat(leader.call("GET k")).isEqualTo(Reply.bulk("old"));
    }

    @Test
    void aLeaderThatIsToldToStopHandsOverWithNoElectionTimeOut() {
        leader.terminate();

        group.await(
                "another member leads",
                TIMEOUT / 2,
                () -> group.allBut(leader).stream().anyMatch(GroupMachine::leads));
        group.await("it has ended", () -> !leader.isUp());

        assertThat(leader.lastEnding()).isEqualTo(Ending.STOPPED);
    }

    @Test
    void failoverIsRefusedWhenNoMemberIsFit() {
        group.allBut(leader).forEach(follower -> follower.stick(20 * TIMEOUT));
        group.runFor(2 * TIMEOUT);

        assertThat(leader.call("FAILOVER").text()).startsWith("ERR").contains("is stuck");
        assertThat(leader.call("SET k v")).isEqualTo(Reply.ok());
    }

    @Test
    void aLongTimeoutDoesNotKeepTheGroupWaitingForAnHeirThatHasDied() {
        heir.kill();

        assertThat(leader.call("FAILOVER TO " + heir.hostAndPort() + " TIMEOUT 3600000"))
                .isEqualTo(Reply.ok());

        assertThat(leader.call("SET k v")).isEqualTo(Reply.ok());
    }

    @Test
    void aFailoverThatFailsLaterShowsInInfo() {
        heir.kill();

        assertThat(leader.call("FAILOVER TO " + heir.hostAndPort() + " TIMEOUT 100"))
                .isEqualTo(Reply.ok());

        assertThat(leader.call("SET k v")).isEqualTo(Reply.ok());
        assertThat(leader.info("consensus_last_failover_error"))
                .startsWith(heir.address().name() + " has not taken over");
        assertThat(leader.info("master_failover_state")).isEqualTo("no-failover");
    }
}

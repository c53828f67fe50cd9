package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.raft.Membership;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A node whose {@code consensus-peers} names only itself. */
@ExtendWith(SilentLog.class)
class GroupOfOneTest {
    @AutoClose
    private final SimulatedGroup group = new SimulatedGroup(1);

    @Test
    void itKeepsWhatItHasAcknowledgedThroughAPowerCut() {
        GroupMachine node = group.start();
        node.call("SET k v");
        node.cutPower();

        assertThat(group.start().call("GET k")).isEqualTo(Reply.bulk("v"));
    }

    @Test
    void aReadNeedsNeitherTheLogNorTheDisk() {
        GroupMachine node = group.start();
        node.call("SET k v");
        long index = node.process().raft().committedIndex();
        node.stallDisk(100 * TIMEOUT);

        assertThat(node.call("GET k")).isEqualTo(Reply.bulk("v"));
        assertThat(node.process().raft().committedIndex()).isEqualTo(index);
    }

    @Test
    void itStopsRatherThanStartEmptyWhenItsLogIsDamaged() {
        GroupMachine node = group.start();
        node.call("SET k v");
        node.damageLog();

        for (int attempt = 0; attempt < 2; attempt++) {
            node.start();
            group.await("it has stopped", () -> !node.isUp());
            assertThat(node.lastEnding()).isEqualTo(GroupMachine.Ending.GAVE_UP);
        }
    }

    @Test
    void commandsThatNeedAnotherMemberSaySo() {
        GroupMachine node = group.start();
        node.call("SET k v");

        assertThat(node.call("FAILOVER").text()).contains("only member");
        assertThat(node.call("CONSENSUS REMOVE " + node.hostAndPort()).text()).contains("only member");
        assertThat(node.call("WAIT 1 10")).isEqualTo(Reply.integer(0));
    }

    @Test
    void theFounderOfALargerGroupDoesNotLeadAlone() {
        try (SimulatedGroup three = new SimulatedGroup(3)) {
            GroupMachine founder = three.machines().get(0);
            three.machines().forEach(GroupMachine::start);
            three.awaitExactly(
                    "it has founded the group", () -> founder.folder().membership() == Membership.MEMBER);
            three.allBut(founder).forEach(GroupMachine::kill);
            three.runFor(10 * TIMEOUT);

            assertThat(founder.process().raft().status().leads()).isTrue();
            assertThat(founder.call("SET k v")).isInstanceOf(Reply.Failure.class);
        }
    }
}

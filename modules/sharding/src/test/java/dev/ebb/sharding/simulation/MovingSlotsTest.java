package dev.ebb.sharding.simulation;

import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.state.MovePhase;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SilentLog.class)
class MovingSlotsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(2, 3);

    @BeforeEach
    void form() {
        cluster.form();
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void aMoveTakesItsKeysToTheTargetAndLeavesTheOthers() {
        cluster.call("moving", "SET moving 1");
        cluster.call("staying", "SET staying 2");

        cluster.move(Integer.toString(slotOf("moving")), 1);

        assertThat(cluster.leader(1).call("GET moving")).isEqualTo(Reply.bulk("1"));
        assertThat(cluster.redirectionIn(cluster.leader(0).call("GET moving"))).isEqualTo(cluster.leader(1));
        assertThat(cluster.leader(0).call("GET staying")).isEqualTo(Reply.bulk("2"));
        assertThat(cluster.leader(0).call("DBSIZE")).isEqualTo(Reply.integer(1));
    }

    @Test
    void theSuccessorOfATargetThatWasReadyTakesTheSlots() {
        cluster.call("k", "SET k v");
        cluster.beginMove("0-16383", 1);

        cluster.awaitCommitted(1, MovePhase.READY).kill();

        assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
        assertThat(cluster.leader(1).call("GET k")).isEqualTo(Reply.bulk("v"));
    }

    @Test
    void aReleaseThatNeverCommitsIsFollowedByAnotherMove() {
        cluster.call("k", "SET k v");
        cluster.beginMove("0-16383", 1);

        GroupMachine source = cluster.awaitEntered(0, MovePhase.RELEASED);
        long firstMove = cluster.map().move().number();
        source.kill();

        assertThat(cluster.awaitJob().state()).isEqualTo(Job.State.DONE);
        assertThat(cluster.map().lastMove()).isGreaterThan(firstMove);
        assertThat(cluster.call("k", "GET k")).isEqualTo(Reply.bulk("v"));
    }
}

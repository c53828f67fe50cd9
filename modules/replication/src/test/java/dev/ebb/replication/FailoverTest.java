package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.Address;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FailoverTest {
    @AutoClose
    private final Network network = new Network();

    private final TestServer primary = network.start();
    private final TestServer first = network.replicaOf(primary);
    private final TestServer second = network.replicaOf(primary);

    @Test
    void theTwoChangePlacesWithNoSnapshotAndAreNeverBothPrimaries() {
        primary.write("SET cart full");
        failOver(second, 0, false);
        while (primary.failover.isUnderWay()) {
            network.turn();
            assertThat(List.of(primary.info("role"), second.info("role"))).contains("slave");
        }
        second.write("SET cart paid");
        network.passSeconds(2);

        primary.assertMirrors(second);
        first.assertMirrors(second);
        assertThat(second.syncs()).isEqualTo("0 full, 1 partial");
        assertThat(primary.clients.events).containsExactly("paused", "demoted", "resumed");
    }

    @Test
    void withNoTargetTheFirstReplicaToCatchUpTakesOver() {
        leaveBehind(0);
        failOver(null, 0, false);
        network.settle();

        primary.assertMirrors(second);
    }

    @Test
    void theTimeOutLeavesThePrimaryAsItWas() {
        String id = primary.replication.id();
        leaveBehind(0);
        failOver(first, 2000, false);
        network.passSeconds(1);
        assertThat(primary.info("master_failover_state")).isEqualTo("waiting-for-sync");
        network.passSeconds(1);

        assertStillLeads("paused", "resumed");
        assertThat(primary.replication.id()).isEqualTo(id);
    }

    @Test
    void forceHandsOverAtTheTimeOutAndLosesWhatTheTargetLacks() {
        leaveBehind(0);
        failOver(first, 1000, true);
        network.passSeconds(2);

        primary.assertMirrors(first);
        assertThat(primary.data.strings()).isEmpty();
    }

    @Test
    void anAbortAfterSteppingDownMakesItThePrimaryAgain() {
        failOver(first, 0, false);
        primary.turn();
        assertThat(primary.info("master_failover_state")).isEqualTo("failover-in-progress");
        primary.failover.abort("the test says so");
        primary.write("SET cart full");
        network.passSeconds(2);

        assertStillLeads("paused", "demoted", "resumed");
        first.assertMirrors(primary);
    }

    @Test
    void aPrimaryThatMissedTheAnswerIsAcceptedWhenItAsksAgain() {
        failOver(first, 0, false);
        while (first.replication.primary() != null) {
            network.wires.stream().filter(wire -> wire.port == first.port).forEach(Wire::loseAnswerToPsync);
            network.turn();
        }
        network.cutAll();
        assertThat(primary.info("master_failover_state")).isEqualTo("failover-in-progress");
        network.passSeconds(2);

        primary.assertMirrors(first);
    }

    @Test
    void aServerOfAnotherHistoryCannotMakeAReplicaOrAPrimaryTakeOver() {
        StreamPosition stranger = new StreamPosition("f".repeat(40), 0);

        assertThat(first.failover.takeOverFrom(stranger)).contains("replid must match");
        assertThat(primary.failover.takeOverFrom(stranger)).contains("can't be sent to a master");
        assertThat(first.info("role")).isEqualTo("slave");
    }

    private void leaveBehind(int wire) {
        network.wires.get(wire).allowance = 0;
        primary.write("SET cart full");
    }

    private void failOver(TestServer target, long timeoutMs, boolean isForced) {
        primary.failover.begin(
                new Failover.Plan(target == null ? null : new Address("node", target.port), timeoutMs, isForced));
    }

    private void assertStillLeads(String... events) {
        assertThat(primary.info("role")).isEqualTo("master");
        assertThat(primary.info("master_failover_state")).isEqualTo("no-failover");
        assertThat(primary.clients.events).containsExactly(events);
    }
}

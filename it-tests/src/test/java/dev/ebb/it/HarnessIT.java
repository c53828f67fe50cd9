package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Other tests rely on the harness's faults being real, so they are tried on Redis, whose answers are known. */
class HarnessIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aKillLosesWhatACleanRestartSaves() {
        Server server = processes.redis("--save", "3600 1").start();
        server.client().set("saved", "yes");
        server.restart().client().set("unsaved", "yes");

        server.kill().start();

        assertThat(server.client().keys("*")).containsExactly("saved");
    }

    @Test
    void aPausedReplicaAcknowledgesNothingUntilItResumes() {
        Server primary = processes.redis().start();
        Server replica = processes.redis().start(Processes.replicaOf(primary)).awaitSyncWith(primary);

        replica.pause();
        primary.client().set("cart", "full");
        assertThat(primary.client().waitReplicas(1, 100)).isZero();

        replica.resume();
        assertThat(replica.awaitSyncWith(primary).client().get("cart")).isEqualTo("full");
    }

    @Test
    void aServerThatExitsFailsItsStartAndKeepsItsLog() {
        Server server = processes.redis("--no-such-directive", "1");

        assertThatThrownBy(server::start).hasMessageContaining("the server exited");
        assertThat(server.awaitExit()).isOne();
        assertThat(server.log()).contains("no-such-directive");
    }

    @Test
    void anEmbeddedServerReplicatesAndRefusesWhatNeedsAProcess() {
        Server primary = processes.server("embedded").start();
        primary.client().set("cart", "full");

        Server replica =
                processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);

        assertThat(replica.client().get("cart")).isEqualTo("full");
        assertThatThrownBy(replica::pause).hasMessageContaining("use Processes.ebb");
    }

    @Test
    void anEmbeddedServerTooLosesInAKillWhatACleanRestartSaves() {
        Server server = processes.embedded("--save", "3600 1").start();
        server.client().set("saved", "yes");
        server.restart().client().set("unsaved", "yes");

        server.kill().start();

        assertThat(server.client().keys("*")).containsExactly("saved");
    }

    @Test
    void aProgramThatChoosesPortsIsGivenARangeApartFromTheTests() {
        int own = processes.freePort();

        String[] range =
                processes.run(List.of("printenv", "EBB_PORTS")).out().strip().split("-");

        assertThat(processes.freePort()).isGreaterThan(own).isLessThan(Integer.parseInt(range[0]));
        assertThat(Integer.parseInt(range[1]) - own).isLessThan(128);
    }

    @Test
    void aServerWithAPasswordCountsAsStarted() {
        Server server = processes.redis("--requirepass", "secret").start();

        assertThat(server.client().auth("secret")).isEqualTo("OK");
    }
}

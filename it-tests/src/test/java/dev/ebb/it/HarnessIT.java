package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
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
    void aServerWithAPasswordCountsAsStarted() {
        Server server = processes.redis("--requirepass", "secret").start();

        assertThat(server.client().auth("secret")).isEqualTo("OK");
    }
}

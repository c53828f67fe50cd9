package dev.ebb.it.live;

import static dev.ebb.it.harness.Patience.await;
import static dev.ebb.it.live.RunningDrill.awaitCalls;
import static dev.ebb.it.live.RunningDrill.awaitWrites;
import static dev.ebb.it.live.RunningDrill.keyEnding;
import static dev.ebb.it.live.RunningDrill.urlsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.links.LinkProxy;
import dev.ebb.lab.links.Route;
import dev.ebb.lab.live.LiveResult;
import dev.ebb.lab.live.LiveTrial;
import dev.ebb.lab.report.LiveReport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiveVerdictsIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @ValueSource(strings = {"embedded", "redis"})
    void promotingAReplicaThatLagsLosesPlainWritesButNoneThatWaited(String kind) throws IOException {
        Server primary = processes.server(kind).start();
        Server replica = replicaOf(primary, kind);
        try (var drill = new RunningDrill("write-loss", "plain,wait", urlsOf(replica, primary))) {
            awaitCalls(primary, "wait", 10);
            cutOff(replica);
            awaitWrites(primary);
            primary.kill();
            replica.client().replicaofNoOne();
            awaitWrites(replica);
            LiveResult result = drill.finish();

            assertThat(result.conclusion().exitStatus()).isEqualTo(1);
            assertThat(result.failovers()).isEqualTo(1);
            assertThat(result.trials())
                    .extracting(LiveTrial::verdict)
                    .containsExactly(
                            "VIOLATED: an acknowledged write was lost",
                            "no violation, but these clients were not served after the last failover");
            assertThat(LiveReport.html(result)).contains("now " + replica.address(), "class=\"violation\" x=");
            assertThat(replica.client().dbSize()).isZero();
        }
    }

    @Test
    void aPlannedFailoverLosesNothingAndIsNotCalledSafe() {
        Server primary = processes.embedded().start();
        Server replica = replicaOf(primary, "embedded");
        try (var drill = new RunningDrill("write-loss", "plain", urlsOf(primary, replica))) {
            awaitWrites(primary);
            primary.client().failover();
            drill.awaitMessage("The primary has changed from " + primary.address() + " to " + replica.address());
            awaitWrites(replica);
            LiveResult result = drill.finish();

            assertThat(result.conclusion().exitStatus()).isZero();
            assertThat(LiveReport.text(result))
                    .contains("1 failover was seen", "may go differently")
                    .doesNotContain("safe");
        }
    }

    @Test
    void clientsFollowAnAddressThatIsRepointed() throws IOException {
        Server primary = processes.embedded().start();
        Server replica = replicaOf(primary, "embedded");
        int port = processes.freePort();
        LinkProxy first = LinkProxy.open(List.of(Route.to("primary", primary.port(), port)));
        try (var drill = new RunningDrill("write-loss", "plain", "redis://" + Loopback.HOST + ":" + port)) {
            try (first) {
                awaitWrites(replica);
                replica.client().replicaofNoOne();
                awaitWrites(primary);
            }
            try (LinkProxy second = LinkProxy.open(List.of(Route.to("primary", replica.port(), port)))) {
                awaitWrites(replica);
                LiveResult result = drill.finish();

                assertThat(result.conclusion().exitStatus()).isEqualTo(1);
                assertThat(result.failovers()).isEqualTo(1);
                assertThat(LiveReport.html(result)).contains("new process at", "outage: fault");
                assertThat(primary.client().ttl(keyEnding(primary, "written"))).isPositive();
            }
        }
    }

    @Test
    void keysAreDeletedOnAnOldPrimaryThatNobodyHasDemoted() {
        Server primary = processes.embedded().start();
        Server replica = replicaOf(primary, "embedded");
        try (var drill = new RunningDrill("write-loss", "plain", urlsOf(primary, replica))) {
            awaitWrites(replica);
            replica.client().replicaofNoOne();
            drill.awaitMessage("The primary has changed");

            assertThat(drill.finish().isClean()).isTrue();
            assertThat(primary.client().dbSize()).isZero();
            assertThat(replica.client().dbSize()).isZero();
        }
    }

    @Test
    void clientsReturnToAnOldPrimaryOnlyIfItsSuccessorStepsDown() throws IOException {
        Server first = processes.embedded().start();
        Server second = replicaOf(first, "embedded");
        try (Locator locator = Locator.open(RunningDrill.remotes(urlsOf(first, second)), null)) {
            second.client().replicaofNoOne();
            awaitPrimary(locator, second);
            second.client().replicaof(Loopback.HOST, first.port());
            awaitPrimary(locator, first);
            second.client().replicaofNoOne();
            awaitPrimary(locator, second);

            second.kill();
            locator.look();

            assertThat(locator.topology().ownerOf(0).primary().port()).isEqualTo(second.port());
        }
    }

    @Test
    void aPromotedReplicaThatLagsRepeatsTokens() {
        Server primary = processes.embedded().start();
        Server replica = replicaOf(primary, "embedded");
        try (var drill = new RunningDrill("lock-failover", "plain,lock", urlsOf(primary, replica))) {
            String counter = keyEnding(replica, ":plain:lock:token");
            cutOff(replica);
            long copied = Long.parseLong(replica.client().get(counter));
            await("later grants").until(() -> Long.parseLong(primary.client().get(counter)) > copied + 2);
            primary.kill();
            replica.client().replicaofNoOne();
            await("the same grants again")
                    .until(() -> Long.parseLong(replica.client().get(counter)) > copied + 2);
            LiveResult result = drill.finish();

            assertThat(result.trials().get(0).verdict()).contains("a fencing token was given twice");
            assertThat(result.trials().get(1).findings().figures()).containsEntry("repeated_tokens", 0);
            assertThat(replica.client().dbSize()).isZero();
        }
    }

    @Test
    void aReplicaThatIsCutOffServesExpiredKeysAndThePrimaryDoesNot() {
        Server primary = processes.embedded().start();
        Server replica = replicaOf(primary, "embedded");
        replica.client().configSet("replica-expired-reads", "serve");
        try (var drill = new RunningDrill("stale-read", "replica,primary", urlsOf(primary, replica))) {
            awaitCalls(primary, "get", 50);
            cutOff(replica);
            awaitCalls(primary, "get", 150);
            LiveResult result = drill.finish();

            assertThat(result.trials())
                    .extracting(LiveTrial::verdict)
                    .containsExactly("VIOLATED: an expired key was served", "no violation, but no failover was seen");
        }
    }

    @Test
    void thereIsNoVerdictIfTheReadBackFails() {
        Server server = processes.embedded().start();
        try (var drill = new RunningDrill("write-loss", "plain", Duration.ofMillis(1), urlsOf(server))) {
            awaitWrites(server);
            server.kill();
            LiveResult result = drill.finish();

            assertThat(result.conclusion().exitStatus()).isEqualTo(3);
            assertThat(LiveReport.json(result).toString())
                    .contains("\"violations\":null", "the final read-back failed", "\"keys_deleted\":false")
                    .doesNotContain("\"violations\":0", "\"lost\"");
        }
    }

    @Test
    void anEvictedKeyIsNotTakenForLostWrites() {
        Server server = processes.embedded("--maxmemory-policy", "allkeys-lru").start();
        try (var drill = new RunningDrill("write-loss", "plain", urlsOf(server))) {
            awaitWrites(server);
            server.client().configSet("maxmemory", "1");
            await("an eviction").until(() -> server.info().number("evicted_keys") > 0);
            server.client().configSet("maxmemory", "0");
            LiveResult result = drill.finish();

            assertThat(result.conclusion().exitStatus()).isEqualTo(3);
            assertThat(result.trials().get(0).verdict()).contains("NO VERDICT", "evicted");
        }
    }

    @Test
    void aRestartWithoutDataIsALoss() {
        Server server = processes.embedded("--save", "").start();
        try (var drill = new RunningDrill("write-loss", "plain", urlsOf(server))) {
            awaitWrites(server);
            server.kill().start();
            LiveResult result = drill.finish();

            assertThat(result.verdict()).isEqualTo("1 failover was seen. The clients met a violation.");
        }
    }

    @Test
    void clientsDoNotReturnToARestartedPrimaryWhileItsSuccessorIsSilent() throws IOException {
        Server first = processes.embedded().start();
        Server second = replicaOf(first, "embedded");
        try (Locator locator = Locator.open(RunningDrill.remotes(urlsOf(first, second)), null)) {
            first.kill();
            second.client().replicaofNoOne();
            awaitPrimary(locator, second);

            second.kill();
            first.start();
            locator.look();

            assertThat(locator.topology().ownerOf(0).primary().port()).isEqualTo(second.port());
        }
    }

    private static void awaitPrimary(Locator locator, Server expected) {
        await("the primary to be " + expected.address()).until(() -> {
            locator.look();
            return locator.topology().ownerOf(0).primary().port() == expected.port();
        });
    }

    private Server replicaOf(Server primary, String kind) {
        return processes.server(kind).start(Processes.replicaOf(primary)).awaitSyncWith(primary);
    }

    /** It stays a replica, of a port on which nothing listens. */
    private void cutOff(Server replica) {
        replica.client().replicaof(Loopback.HOST, processes.freePort());
    }
}

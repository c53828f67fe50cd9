package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MonitoringIT {
    private static final Pattern METRIC_NAME = Pattern.compile("\\b(redis|ebb)_\\w+");

    @RegisterExtension
    final Processes processes = new Processes();

    private final HttpClient http = HttpClient.newHttpClient();
    private final Map<Server, Integer> metricsPorts = new HashMap<>();

    @Test
    void aPrimaryAndItsReplicaServeAllThatTheAlertsAndTheDashboardUse() throws IOException {
        Server primary = start("--appendonly", "yes", "--expire-strategy", "lazy");
        Server replica = start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        primary.client().psetex("code", 1, "4711");
        replica.awaitSyncWith(primary);
        await("the code to be overdue")
                .until(() -> get(replica, "/metrics").body().contains("\nebb_overdue_keys 1.0\n"));

        assertThat(replica.client().get("code")).isEqualTo("4711");
        assertThat(primary.client().get("code")).isNull();

        String ofPrimary = get(primary, "/metrics").body();
        String ofReplica = get(replica, "/metrics").body();
        assertThat(ofPrimary.lines())
                .contains(
                        "redis_up 1.0",
                        "redis_expired_keys_total 1.0",
                        "redis_evicted_keys_total 0.0",
                        "redis_commands_total{cmd=\"psetex\"} 1.0",
                        "redis_db_keys{db=\"db0\"} 0.0",
                        "ebb_expired_reads_served_total 0.0");
        assertThat(ofReplica.lines())
                .contains(
                        "ebb_expired_reads_served_total 1.0",
                        "redis_master_link_up{master_host=\"127.0.0.1\",master_port=\"" + primary.port() + "\"} 1.0");
        for (String file : List.of("alerts.yml", "dashboard.json")) {
            String text = Files.readString(Programs.checkout().resolve("deploy/monitoring/" + file));
            assertThat(namesIn(text))
                    .isNotEmpty()
                    .filteredOn(name -> !name.startsWith("ebb_consensus_") && !name.startsWith("ebb_shard"))
                    .isSubsetOf(namesIn(ofPrimary + ofReplica));
        }
    }

    @Test
    void aSilentReplicaShowsAsLagAndOneWithNoPrimaryIsHealthyButNotReady() {
        Server primary = start();
        Server replica = start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        assertThat(get(replica, "/ready").statusCode()).isEqualTo(200);

        replica.pause();
        primary.client().set("k", "v");
        await("the lag to show").until(() -> primary.info().parts("slave0").number("lag_ms") > 0);
        replica.resume();
        await("the lag to end").until(() -> primary.info().parts("slave0").number("lag_ms") == 0);
        primary.kill();

        await("the replica to notice").until(() -> get(replica, "/ready").statusCode() == 503);
        assertThat(get(replica, "/health").statusCode()).isEqualTo(200);
        assertThat(get(replica, "/other").statusCode()).isEqualTo(404);
    }

    @Test
    void aReplicaThatHasSkippedCommandsSaysSoAndIsNotReadyUntilAFullSync() {
        Server primary = processes.server("embedded").start();
        String[] directives = {"--appendonly", "yes", "--save", "", "--replica-read-only", "no"};
        Server replica = start(directives);
        replica.client().replicaof("127.0.0.1", primary.port());
        replica.awaitSyncWith(primary);
        await("the AOF")
                .until(() -> replica.info().says("aof_rewrite_in_progress", "0")
                        && replica.info().says("aof_rewrite_scheduled", "0"));
        replica.client().set("k", "of another type");

        primary.client().rpush("k", "1");
        primary.client().rpush("k", "2");
        primary.client().lpush("k", "3");
        primary.client().waitReplicas(1, 0);

        assertThat(replica.log())
                .containsOnlyOnce("Skipped the primary's \"rpush\"")
                .contains("\"lpush\"");
        assertThat(new Caller(primary).call("FAILOVER")).contains("skipped commands");

        String metricsPort = metricsPorts.get(replica).toString();
        replica.restart("--metrics-port", metricsPort, "--replicaof", "127.0.0.1 " + primary.port());
        replica.awaitSyncWith(primary);
        assertThat(get(replica, "/ready").statusCode()).isEqualTo(503);
        assertThat(get(replica, "/ready").body()).contains("rpush,lpush");
        assertThat(get(replica, "/metrics").body().lines()).contains("ebb_replica_data_incomplete 1.0");

        replica.client().replicaofNoOne();
        replica.client().replicaof("127.0.0.1", primary.port());
        replica.awaitSyncWith(primary);
        assertThat(get(replica, "/ready").statusCode()).isEqualTo(200);
        assertThat(replica.client().lrange("k", 0, -1)).containsExactly("3", "1", "2");
    }

    @Test
    void aClientsTextStaysInsideItsLabel() {
        Server server = start();

        new Caller(server).call("EVAL", "return redis.error_reply('A\"}\\\\ x')", "0");

        assertThat(get(server, "/metrics").body().lines()).contains("redis_errors_total{err=\"A\\\"}\\\\\"} 1.0");
    }

    @Test
    void aTakenPortStopsTheStart() {
        Server second = processes
                .ebb("--metrics-port", metricsPorts.get(start()).toString())
                .launch();

        assertThat(second.awaitExit()).isOne();
        assertThat(second.log()).contains("for metrics: Address already in use");
    }

    @Test
    void topShowsEbbAndRedisAndAServerThatIsDown() {
        Server ebb = processes.embedded("--maxmemory", "1mb").start();
        Server redis = processes.redis().start();
        ebb.client().set("k", "x".repeat(520_000));

        Outcome outcome = processes.run(Programs.ebb(
                "top",
                "--count",
                "1",
                "--interval",
                "10",
                Integer.toString(ebb.port()),
                redis.address().toString(),
                Integer.toString(processes.freePort())));

        assertThat(outcome.out())
                .containsPattern(ebb.address() + " +primary .* 1 +0.5 MiB \\(50%\\)")
                .containsPattern(redis.address() + " +primary ")
                .contains("down: ");
        assertThat(outcome.status()).isOne();
    }

    private Server start(String... directives) {
        int port = processes.freePort();
        Server server = processes.ebb(directives).start("--metrics-port", Integer.toString(port));
        metricsPorts.put(server, port);
        return server;
    }

    private HttpResponse<String> get(Server server, String path) {
        URI uri = URI.create("http://127.0.0.1:" + metricsPorts.get(server) + path);
        return http.sendAsync(
                        HttpRequest.newBuilder(uri).timeout(Patience.LIMIT).build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
    }

    private static List<String> namesIn(String text) {
        return METRIC_NAME
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }
}

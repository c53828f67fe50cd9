package dev.ebb.it.live;

import static dev.ebb.it.harness.Patience.await;
import static dev.ebb.it.live.RunningDrill.awaitCalls;
import static dev.ebb.it.live.RunningDrill.awaitWrites;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Certificates;
import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.drills.Drills;
import dev.ebb.lab.drills.LiveDrills;
import dev.ebb.lab.live.LiveDrill;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a drill may and may not do to a deployment that is in use, through the command line. */
class LiveGuardsIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @CsvSource({"write-loss, embedded", "lock-failover, embedded", "stale-read, embedded", "lock-failover, redis"})
    void theManualsUserIsNeverRefusedAndNoKeyIsLeftOrChanged(String name, String kind) throws IOException {
        Server server = processes.server(kind).start();
        server.client().set("cart", "full");
        new Caller(server)
                .call(Programs.examples("live-drills.md", "redis")
                        .get(0)
                        .strip()
                        .split(" "));
        Path report = processes.newFolder().resolve("report.html");

        Outcome outcome = drill(name + " --against redis://drill:secret@" + server.address()
                + " --key-prefix drill: --duration 1 --ttl 200 --json --report " + report);

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(outcome.err()).contains("Cause the failover now");
        assertThat(outcome.out()).contains("\"failovers\":0", "No failover was seen", "\"keys_deleted\":true");
        assertThat(outcome + Files.readString(report)).contains("<svg").doesNotContain("secret", "safe");
        assertThat(server.client().aclLog()).isEmpty();
        assertThat(server.client().keys("*")).containsExactly("cart");
        assertThat(server.client().get("cart")).isEqualTo("full");
    }

    @Test
    void aUserWithoutInfoOrScanCanRunItInAnotherDatabaseAndTheRateHolds() {
        Server server = processes.embedded().start();
        server.client().aclSetUser("app", "on", ">secret", "~app:*", "+@all", "-@dangerous", "-scan");

        Outcome outcome = drill("write-loss --against redis://app:secret@" + server.address()
                + "/3 --key-prefix app: --duration 500ms --rate 20 --json");

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(outcome.out()).contains("The search for other keys under the prefix was forbidden");
        var json = JsonParser.parseString(outcome.out()).getAsJsonObject();
        long writes = json.getAsJsonArray("variants")
                .get(0)
                .getAsJsonObject()
                .get("acknowledged")
                .getAsLong();
        assertThat(writes).isBetween(1L, 1 + json.get("duration_ms").getAsLong() * 20 / 1000);
        assertThat(server.client().info("commandstats")).contains("cmdstat_select");
        assertThat(server.info().keys()).isZero();
    }

    @Test
    void whatCannotWorkIsRefusedBeforeTheOperatorIsToldToAct() {
        Server server = processes.embedded().start();
        Server other = processes.embedded("--expire-jitter-percent", "10").start();
        server.client().set("a[1]:cart", "full");
        server.client().aclSetUser("app", "on", ">secret", "~app:*", "+@all");
        String against = " --against " + server.address();

        assertRefused("write-loss --key-prefix a[1]:" + against, "the prefix 'a[1]:' is in use");
        assertRefused("write-loss --against redis://app:secret@" + server.address(), "NOPERM");
        assertRefused("write-loss --against redis://app:secret2@" + server.address(), "WRONGPASS");
        assertRefused("write-loss --against redis://:secret,secret@" + server.address(), "a server's URL is");
        assertRefused("write-loss --variant wait" + against, "a WAIT for 1 replicas is answered by 0");
        assertRefused("write-loss" + against + "," + other.address(), "more than one of the nodes is a primary");
        assertRefused("write-loss" + against + " " + processes.freePort(), "could not connect");
        assertRefused("stale-read --against " + other.address(), "jitter");
        assertRefused("stale-read --variant replica" + against, "needs a replica");
        assertRefused("reshard" + against, "needs a sharded cluster");
        assertRefused("eviction" + against, "would evict your keys");
        assertRefused("write-loss --variant crash" + against, "Choose from: plain, wait");
        assertRefused("write-loss --delay 5" + against, "--delay is for a drill's own servers");
        assertRefused("write-loss --rate 10000" + against, "more than the limit of 200000");
        assertRefused("write-loss --duration 0" + against, "--duration: it must be more than 0");
        assertRefused("write-loss --key-prefix=" + against, "--key-prefix must be");
        assertRefused("write-loss --duration 5", "--duration needs --against");
        assertThat(server.client().keys("*")).containsExactly("a[1]:cart");
        assertThat(other.client().dbSize()).isZero();
    }

    @Test
    void itConnectsOverTls() {
        Certificates files = new Certificates(processes).issue("server").issue("client");
        int port = processes.freePort();
        processes
                .embedded("--tls-cert-file", files.path("server.crt"), "--tls-key-file", files.path("server.key"))
                .start("--tls-ca-cert-file", files.path("ca.crt"), "--tls-port", "" + port, "--requirepass", "secret");

        Outcome outcome = drill("write-loss --duration 300ms --against rediss://:secret@127.0.0.1:" + port
                + " --cacert " + files.path("ca.crt") + " --cert " + files.path("client.crt") + " --key "
                + files.path("client.key"));

        assertThat(outcome.status()).as(outcome.toString()).isZero();
    }

    @Test
    void theManualsExampleStillJudgesAndCleansUpAfterCtrlC() throws IOException {
        Server primary = processes.embedded().start();
        Server replica =
                processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        Path report = processes.newFolder().resolve("loss.html");
        String example = Programs.examples("live-drills.md", "sh")
                .get(0)
                .strip()
                .replace("ebb ", "")
                .replace("10.0.0.1:6379", primary.address().toString())
                .replace("10.0.0.2:6379", replica.address().toString())
                .replace("loss.html", report.toString());
        Child drill = processes.spawn(Programs.ebb((example + " --key-prefix drill: --duration 5m").split(" ")));
        await("the drill to start").until(() -> drill.err().contains("Cause the failover now"));
        awaitWrites(primary);
        awaitCalls(primary, "wait", 5);
        assertThat(primary.client().keys("*")).allMatch(key -> primary.client().ttl(key) > 300);

        // A process in the background may have inherited that it ignores SIGINT. Java treats SIGTERM alike.
        drill.signal("TERM");
        Outcome outcome = drill.finish();

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(outcome.out()).contains("No failover was seen");
        assertThat(report).content().contains("Timeline of wait");
        assertThat(primary.client().dbSize()).isZero();
    }

    @Test
    void everyDrillEitherRunsOnADeploymentOrSaysWhyNot() {
        List<String> live = LiveDrills.all().stream().map(LiveDrill::name).toList();

        assertThat(Drills.all())
                .allMatch(drill -> live.contains(drill.name())
                        != LiveDrills.obstacleTo(drill.name()).isPresent());
    }

    private static void assertRefused(String arguments, String reason) {
        Outcome outcome = drill(arguments);

        assertThat(outcome.err()).as(arguments).contains(reason).doesNotContain("secret", "Cause the failover now");
        assertThat(outcome.status()).as(arguments).isEqualTo(2);
    }

    private static Outcome drill(String arguments) {
        return EmbeddedTool.run(("drill " + arguments).split(" "));
    }
}

package dev.ebb.it.live;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Remote;
import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.live.WatchedDeployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LiveCustomIT {
    /** It writes a key, and reads it back once its server has become a replica, or at once if there is no other. */
    private static final String CLIENT = """
            #!/bin/sh
            cli() { "%s" --no-auth-warning -u "$EBB_URL" "$@"; }
            line() { echo "{\\"client\\":\\"$EBB_CLIENT\\",\\"op\\":\\"$1\\",\\"key\\":\\"k\\",\\"value\\":\\"$2\\",\\"start_ms\\":$3,\\"end_ms\\":$3}"; }
            cli SET "${EBB_KEY_PREFIX}k" "$EBB_MODE" >&2
            line write replication 1
            until [ "$EBB_NODES" = "$EBB_PRIMARY" ] || cli ROLE | grep -q connected; do sleep 0.1; done
            line read "$(cli GET "${EBB_KEY_PREFIX}k")" 2
            """;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void theManualsExampleSeesAFailoverAndDeletesTheProgramsKeys() throws IOException {
        Server primary = processes.embedded().start();
        Server replica =
                processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        primary.client().set("cart", "full");
        Path report = processes.newFolder().resolve("report.html");
        String example = Programs.examples("live-drills.md", "sh")
                .get(1)
                .strip()
                .replace("ebb ", "")
                .replace("10.0.0.1:6379", primary.address().toString())
                .replace("10.0.0.2:6379", replica.address().toString())
                .replace("./client", client().toString());
        CompletableFuture<Outcome> drill = CompletableFuture.supplyAsync(
                () -> EmbeddedTool.run((example + " --clients 1 --report " + report).split(" ")),
                task -> new Thread(task).start());
        await("the program's key").until(() -> replica.client().keys("ebb-drill:*k"), keys -> keys.size() == 1);

        primary.client().failover();
        Outcome outcome = drill.join();

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(outcome.out()).contains("Failovers seen: 1");
        assertThat(report).content().contains("now " + replica.address());
        assertThat(replica.client().keys("*")).containsExactly("cart");
    }

    @Test
    void theProgramsKeysAreDeletedOnAnOldPrimaryThatNobodyHasDemoted() throws IOException {
        Server primary = processes.embedded().start();
        Server replica =
                processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        List<Remote> nodes = RunningDrill.remotes(RunningDrill.urlsOf(primary, replica));
        try (var deployment = new WatchedDeployment(nodes, null, null, news -> {})) {
            primary.client().set("cart", "full");
            primary.client().set(deployment.keyPrefix() + "k", "1");
            replica.client().replicaofNoOne();
            await("the failover to be seen").until(() -> deployment.failovers() > 0);

            assertThat(deployment.finish().isClean()).isTrue();
            assertThat(primary.client().keys("*")).containsExactly("cart");
        }
    }

    @Test
    void anOldPrimaryThatRefusesWritesDoesNotKeepTheNewOneFromBeingCleaned() throws IOException {
        Server primary = processes.embedded().start();
        Server replica =
                processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        List<Remote> nodes = RunningDrill.remotes(RunningDrill.urlsOf(primary, replica));
        try (var deployment = new WatchedDeployment(nodes, null, null, news -> {})) {
            primary.client().set(deployment.keyPrefix() + "k", "1");
            await("the key to be replicated").until(() -> replica.client().dbSize() == 1);
            primary.client().configSet("min-replicas-to-write", "2");
            replica.client().replicaofNoOne();
            await("the failover to be seen").until(() -> deployment.failovers() > 0);

            WatchedDeployment.Summary summary = deployment.finish();

            assertThat(replica.client().dbSize()).isZero();
            assertThat(summary.isClean()).isFalse();
            assertThat(summary.notes())
                    .singleElement()
                    .asString()
                    .contains(primary.address().toString(), "NOREPLICAS");
        }
    }

    @Test
    void withNoFailoverNothingIsCalledSafe() throws IOException {
        Server server = processes.embedded().start();
        server.client().aclSetUser("app", "on", ">se cret", "~app:*", "+@all");

        Outcome outcome = custom(
                "redis://app:se%20cret@" + server.address(), "--key-prefix", "app:", "--duration", "60", "--json");

        assertThat(outcome.out())
                .as(outcome.toString())
                .contains(
                        "\"verdict\":\"no violation, but no failover was seen\"",
                        "\"violations\":0",
                        "\"failovers\":0",
                        "\"keys_deleted\":true");
        assertThat(outcome.status()).isZero();
        assertThat(server.client().dbSize()).isZero();
    }

    @Test
    void ctrlCEndsTheWaitForClientsThatNeverGetReady() throws IOException {
        String address = processes.embedded().start().address().toString();
        Child drill = processes.spawn(Programs.ebb(
                "drill",
                "custom",
                "--against",
                address,
                "--wait-for-clients",
                "--grace",
                "0",
                "--client-command",
                "sleep 100"));
        await("the drill to start").until(() -> drill.err().contains("Keys go under"));

        drill.signal("TERM");

        assertThat(drill.finish().out()).contains("client-1 printed nothing").doesNotContain("after 60 seconds");
    }

    @Test
    void aScheduleMayNameOnlyClients() throws IOException {
        String address = processes.embedded().start().address().toString();
        Path folder = processes.newFolder();
        Path servers = Files.writeString(folder.resolve("servers"), "1s kill primary");
        Path clients = Files.writeString(folder.resolve("clients"), "0s pause client-1\n0s resume client-1");

        assertThat(custom(address, "--schedule", servers.toString()).err()).contains("and not '1s kill primary'");
        assertThat(custom(address, "--consensus").err()).contains("does not go with --against");
        assertThat(custom(address, "--schedule", clients.toString()).out())
                .contains("the verdict says nothing about failovers");
    }

    private Outcome custom(String address, String... more) throws IOException {
        return EmbeddedTool.run(Stream.concat(
                        Stream.of(
                                "drill",
                                "custom",
                                "--against",
                                address,
                                "--clients",
                                "1",
                                "--client-command",
                                client().toString()),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private Path client() throws IOException {
        Path file = processes.newFolder().resolve("client");
        Files.writeString(file, CLIENT.formatted(Programs.redisTool("redis-cli").get(0)));
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }
}

package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CustomDrillIT {
    private static final String PAGE = "custom-drills.md";

    @RegisterExtension
    final Processes processes = new Processes();

    private final Path folder = processes.newFolder();

    @Test
    void aBadLineOfTheScheduleIsNamedBeforeAnythingStarts() throws IOException {
        Path schedule = Files.writeString(folder.resolve("faults"), "1s heal\n2s kill node-9\n");

        Outcome outcome =
                EmbeddedTool.run("drill", "custom", "--schedule", schedule.toString(), "--client-command", "true");

        assertThat(outcome)
                .isEqualTo(new Outcome(
                        2, "", "ebb: " + schedule + ", line 2: there is no node-9: the nodes count from 1 to 3\n"));
    }

    @Test
    void theSchedulesOfThePageAreSoundAndOneFromASeedIsReplayed() throws IOException {
        List<String> schedules = new ArrayList<>(Programs.examples(PAGE, "schedule"));
        assertThat(schedules).contains(Files.readString(Programs.checkout().resolve("examples/node-lock/faults.txt")));
        schedules.add(EmbeddedTool.run("drill", "custom", "--seed", "7", "--print-schedule")
                .out());

        for (String schedule : schedules) {
            Path file = Files.writeString(folder.resolve("faults"), schedule);
            assertThat(EmbeddedTool.run("drill", "custom", "--schedule", file.toString(), "--print-schedule"))
                    .isEqualTo(Outcome.success(schedule.replaceAll("(?m)^#.*\n", "")));
        }
    }

    @Test
    void aWriteThatAFailoverLosesIsFoundDrawnAndKept() throws IOException {
        String client = """
                cli() { redis-cli -u "$@"; }
                line() { echo '{"client":"a","op":"'$1'","key":"k","value":'$2',"start_ms":'$3',"end_ms":'$3'}'; }
                second=${EBB_NODE_URLS#*,}
                until cli $second ROLE | grep -q master; do sleep 0.05; done
                cli $EBB_URL SET k 1 | grep -q OK && line write 1 1
                value=$(cli $second GET k)
                line read ${value:-null} 2
                exec sleep 60""";
        Path history = folder.resolve("history");
        Path report = folder.resolve("report.html");

        Outcome outcome = processes.run(onRedis(
                "0s partition primary\n0s promote replica\n1s kill old-primary\n1s heal\n1s restart primary",
                client,
                "--replicas",
                "1",
                "--duration",
                "1s",
                "--json",
                "--history",
                history.toString(),
                "--report",
                report.toString()));

        assertThat(outcome.status()).as(outcome.err()).isOne();
        assertThat(outcome.out())
                .contains("\"lost\":1", "\"1s restart primary\",\"targets\":[\"node-1\"]", "\"problems\":[]");
        assertThat(report).content().contains("<svg", "partition", "promote");
        assertThat(EmbeddedTool.run("judge", history.toString()).status()).isOne();
    }

    @Tag("soak")
    @Test
    void aClientThatFollowsRedisClustersRedirectsCannotEscapeACut() throws IOException {
        // The key "a" is in the last shard, so the first node answers with MOVED.
        String client = """
                redis-cli -p $EBB_PORT GET a | sed -n 's/^MOVED [0-9]* //p' | grep -qx "$(echo $EBB_NODES | cut -d, -f5)" || exit 5
                redis-cli -c -p $EBB_PORT SET a 1 >&2
                echo
                while timeout 1 redis-cli -c -p $EBB_PORT GET a >&2; do sleep 0.05; done
                echo '{"client":"a","op":"hold","key":"was cut off","start_ms":1,"end_ms":2}'
                exec sleep 60""";

        Outcome outcome = processes.run(onRedis(
                "0s partition client-1 node-1\n0s kill shard-1-primary\n3s heal",
                client,
                "--shards",
                "3",
                "--replicas",
                "1",
                "--duration",
                "3s",
                "--wait-for-clients"));

        assertThat(outcome.status()).as("%s%s", outcome.out(), outcome.err()).isZero();
        assertThat(outcome.out()).endsWith("safe\n");
    }

    @Tag("soak")
    @Test
    void ctrlCLeavesNoProcessEvenIfItIsPaused() throws IOException {
        Child drill = processes.spawn(onRedis("0s pause primary client-1", "sleep 60 & wait", "--duration", "1m"));
        Patience.await("the pause").until(() -> drill.err().contains("done at"));
        List<ProcessHandle> started =
                ProcessHandle.of(drill.pid()).orElseThrow().descendants().toList();
        assertThat(started).hasSizeGreaterThanOrEqualTo(6);

        // A process that a script starts in the background ignores SIGINT. The JVM takes SIGTERM in the same way.
        drill.signal("TERM");

        assertThat(drill.finish().out()).isEmpty();
        assertThat(started).allMatch(process -> process.info().command().isEmpty());
    }

    @Tag("soak")
    @ParameterizedTest
    @ValueSource(strings = {"node-lock", "redisson-lock"})
    void anExampleHoldsItsLockTwiceWithSentinelsAndNeverInAGroup(String example) {
        Programs.onPath("redis-server");
        Programs.onPath(example.equals("node-lock") ? "npm" : "mvn");
        List<String> commands = Programs.examples(PAGE, "sh").stream()
                .filter(block -> block.startsWith("cd examples/" + example))
                .flatMap(block -> block.replace("\\\n", "").lines().skip(1))
                .toList();
        assertThat(commands).hasSize(3);

        Outcome installed = runIn(example, commands.get(0));
        assertThat(installed.status())
                .as("%s%s", installed.out(), installed.err())
                .isZero();
        Outcome withSentinels = runIn(example, commands.get(1));
        Outcome inGroup = runIn(example, commands.get(2));

        assertThat(withSentinels.out())
                .as(withSentinels.err())
                .endsWith("VIOLATED: two clients held the lock at once\n");
        assertThat(withSentinels.status()).isOne();
        assertThat(inGroup.out()).as(inGroup.err()).endsWith("\nsafe\n");
        assertThat(inGroup.status()).isZero();
        assertRunsAsARestrictedUser(example, commands.get(2));
    }

    /** The user has the rights that docs/live-drills.md names. */
    private void assertRunsAsARestrictedUser(String example, String command) {
        Server server = processes.embedded().start();
        server.client().aclSetUser("app", "on", ">secret", "+@all", "~drill:*");
        server.client().aclSetUser("app", "~redisson_*:{drill:*", "&redisson_*:{drill:*");
        String against = "--against redis://app:secret@" + server.address() + " --key-prefix drill: --duration 1";

        Outcome outcome = runIn(example, command.replace("--consensus", against).replace("--schedule faults.txt", ""));

        assertThat(outcome.out()).as(outcome.err()).contains("holds");
        assertThat(server.client().aclLog())
                .noneMatch(refusal -> refusal.getObject().contains("invoice"));
    }

    private Outcome runIn(String example, String command) {
        var shell = new ProcessBuilder("sh", "-c", command)
                .directory(Programs.checkout().resolve("examples/" + example).toFile());
        shell.environment()
                .merge("PATH", Programs.launcher().getParent().toString(), (path, deploy) -> deploy + ":" + path);
        Child child = processes.spawn(shell);
        Patience.await(command).atMost(Duration.ofMinutes(4)).until(() -> !child.isAlive());
        return child.finish();
    }

    /** Real Redis starts in a fraction of the time that Ebb's JVMs take. */
    private List<String> onRedis(String schedule, String client, String... options) throws IOException {
        Path server = Path.of(Programs.redisServer().get(0));
        List<String> command = new ArrayList<>(Programs.ebb("drill", "custom", "--clients", "1", "--grace", "500ms"));
        command.addAll(List.of("--server-command", server.toString()));
        command.addAll(List.of(
                "--schedule",
                Files.writeString(folder.resolve("faults"), schedule).toString()));
        command.addAll(List.of("--client-command", "PATH='" + server.getParent() + "':$PATH\n" + client));
        command.addAll(List.of(options));
        return command;
    }
}

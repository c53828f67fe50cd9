package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LauncherIT {
    private static final String VERSION = "Ebb \\d+\\.\\d+\\.\\d+\\S*\n";

    @RegisterExtension
    final Processes processes = new Processes();

    private final Path elsewhere = processes.newFolder();

    @Test
    void becomesTheServerFromAnotherFolderAndThroughSymlinks() throws IOException {
        Files.createSymbolicLink(elsewhere.resolve("first link"), Programs.launcher());
        Path link = Files.createSymbolicLink(elsewhere.resolve("ebb"), Path.of("first link"));
        int port = processes.freePort();
        String portText = Integer.toString(port);

        Child server = processes.spawn(
                new ProcessBuilder(Programs.command(link, "server", "--port", portText)).directory(elsewhere.toFile()));

        await("the server to answer with the launcher's pid")
                .untilAsserted(() -> assertThat(processes
                                .run(Programs.command(link, "cli", "-p", portText, "INFO", "server"))
                                .out()
                                .lines())
                        .contains("process_id:" + server.pid()));
        server.signal("TERM");
        Outcome outcome = server.finish();
        assertThat(outcome.status()).isZero();
        assertThat(outcome.out() + outcome.err()).doesNotContain("WARNING:", "[warning]", "VM warning");
        assertThat(elsewhere.resolve("dump.rdb")).exists();
    }

    @Test
    void startsFromTheClassArchive() {
        ProcessBuilder launcher = new ProcessBuilder(Programs.command(Programs.launcher(), "server", "--version"));
        launcher.environment().put("EBB_JAVA_OPTS", "-Xshare:on -Xlog:class+load");

        assertThat(processes.spawn(launcher).finish().out())
                .contains("dev.ebb.server.ServerMain source: shared objects file")
                .doesNotContain("picocli");
    }

    @Tag("soak")
    @Test
    void aMemberStartsFromAnArchiveThatHasRatis() {
        Trio trio = Trio.ofProcesses(processes);
        Server member = trio.nodes().get(0).withJavaOptions("-Xshare:on -Xlog:class+load");

        trio.launch(member);

        Patience.await("Ratis to come from the archive")
                .until(() -> member.log().contains("RaftServerProxy source: shared objects file"));
    }

    @Test
    void keepsNonAsciiArgumentsInThePosixLocale() {
        Server server = processes.redis().start();
        String script = "LC_ALL=C \"$0\" cli -p " + server.port() + " SET key \"$(printf '%b')\"";

        processes.run(List.of(
                "sh",
                "-c",
                script.replace("%b", "\\303\\251"),
                Programs.launcher().toString()));
        Outcome notText = processes.run(List.of(
                "sh", "-c", script.replace("%b", "\\377"), Programs.launcher().toString()));

        assertThat(server.client().get("key")).isEqualTo("é");
        assertThat(notText.err()).startsWith("ebb: an argument is not UTF-8");
    }

    /** A checkout of its own, whose Maven counts its runs and copies the real jar. */
    @Nested
    class InAFreshCheckout {
        private final Path checkout = elsewhere.resolve("my checkout");
        private final Path tools = elsewhere.resolve("bin");
        private final Path builds = checkout.resolve("builds");
        private final Path source = checkout.resolve("modules/cli/src/main/Main.java");

        @BeforeEach
        void createTheCheckout() throws IOException {
            Files.createDirectories(source.getParent());
            Files.createFile(source);
            Files.createDirectories(checkout.resolve("deploy"));
            for (String file : List.of("deploy/ebb", "deploy/server-jvm.options", "deploy/tool-jvm.options")) {
                Files.copy(
                        Programs.checkout().resolve(file), checkout.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
            }
            Files.createDirectories(tools);
            for (String tool : "cp find ln mkdir mv readlink rm sed sleep touch".split(" ")) {
                Files.createSymbolicLink(tools.resolve(tool), Programs.onPath(tool));
            }
            Files.createSymbolicLink(tools.resolve("java"), Path.of(System.getProperty("java.home"), "bin/java"));
            writeScript(tools.resolve("mvn"), """
                    echo run >>builds
                    echo "output of the build"
                    mkdir -p modules/cli/target
                    cp '%s' modules/cli/target/ebb.jar
                    """.formatted(Programs.checkout().resolve("target/launcher/ebb.jar")));
        }

        @Test
        void severalStartsAtOnceBuildOnceAndKeepTheBuildOffStandardOutput() {
            List<Child> starts =
                    Stream.generate(() -> processes.spawn(launcher())).limit(3).toList();

            assertThat(starts)
                    .allSatisfy(start -> assertThat(start.finish().out()).matches(VERSION));
            assertThat(builds).hasContent("run");
        }

        @Tag("soak")
        @Test
        void buildsAgainOnlyWhenASourceHasChanged() throws IOException {
            run(launcher());
            assertThat(run(launcher()).err()).isEmpty();

            Files.delete(source);

            assertThat(run(launcher()).err()).contains("output of the build");
            assertThat(builds).hasContent("run\nrun");
        }

        @Tag("soak")
        @Test
        void takesOverTheLockOfAProcessThatDied() throws IOException {
            Child dead = processes.spawn(List.of("true"));
            dead.finish();
            Path cache = Files.createDirectories(checkout.resolve("target/launcher"));
            Files.createSymbolicLink(cache.resolve("lock"), Path.of(Long.toString(dead.pid())));

            assertThat(run(launcher()).out()).matches(VERSION);
        }

        @Tag("soak")
        @Test
        void aDamagedClassArchiveGoesUnnoticed() throws IOException {
            Outcome first = run(launcher());
            Path archive = checkout.resolve("target/launcher/ebb.jsa");
            Files.delete(archive);
            Files.writeString(archive, "not an archive");

            assertThat(run(launcher())).isEqualTo(Outcome.success(first.out()));
        }

        @Test
        void aFailedBuildIsNotRunAndIsTriedAgain() throws IOException {
            writeScript(tools.resolve("mvn"), "mkdir -p modules/cli/target; touch modules/cli/target/ebb.jar; exit 1");

            assertRefuses(launcher(), "the build failed");
            assertRefuses(launcher(), "the build failed");
        }

        @Test
        void saysThatMavenIsMissing() throws IOException {
            Files.delete(tools.resolve("mvn"));

            assertRefuses(launcher(), "Maven is needed");
        }

        @Test
        void saysThatJavaIsMissing() throws IOException {
            Files.delete(tools.resolve("java"));

            assertRefuses(launcher(), "Java 17 or newer is needed");
        }

        @Test
        void prefersJavaHomeAndSaysThatItIsTooOld() throws IOException {
            Path oldJava = Files.createDirectories(elsewhere.resolve("old/bin")).resolve("java");
            writeScript(oldJava, "echo 'openjdk version \"11.0.2\" 2019-01-15' >&2");
            ProcessBuilder launcher = launcher();
            launcher.environment().put("JAVA_HOME", elsewhere.resolve("old").toString());

            assertRefuses(launcher, "Java 17 or newer is needed, but " + oldJava + " is version 11.0.2");
        }

        private ProcessBuilder launcher() {
            var launcher = new ProcessBuilder(Programs.command(checkout.resolve("deploy/ebb"), "--version"));
            launcher.environment().remove("JAVA_HOME");
            launcher.environment().put("PATH", tools.toString());
            return launcher;
        }

        private Outcome run(ProcessBuilder launcher) {
            return processes.spawn(launcher).finish();
        }

        private void assertRefuses(ProcessBuilder launcher, String message) {
            Outcome outcome = run(launcher);
            assertThat(outcome.err()).contains("ebb: " + message);
            assertThat(outcome.status()).isOne();
        }

        private static void writeScript(Path file, String body) throws IOException {
            Files.writeString(file, "#!/bin/sh\n" + body);
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
        }
    }
}

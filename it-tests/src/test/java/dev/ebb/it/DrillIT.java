package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drills.Drills;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DrillIT {
    private static final int LIMIT_MINUTES = 5;

    /** For each drill, a variant that is short and whose verdict does not depend on how busy the machine is. */
    private static final Map<String, String> QUICK_VARIANTS = Map.of(
            "stale-read", "lazy",
            "lock-failover", "async",
            "lock-recipes", "evicted",
            "write-loss", "partition",
            "recovery", "rdb-only",
            "expiry-storm", "timer",
            "eviction", "allkeys-adaptive");

    @RegisterExtension
    final Processes processes = new Processes();

    static Stream<String> drills() {
        return Drills.all().stream().map(Drill::name);
    }

    /** Every variant of reshard starts four JVMs and waits out elections, so only the soak runs it. */
    static Stream<String> quickDrills() {
        return drills().filter(name -> !name.equals("reshard"));
    }

    @ParameterizedTest
    @MethodSource("quickDrills")
    void oneVariantGoesAsExpected(String name) {
        assertThat(QUICK_VARIANTS).containsKey(name);

        assertGoesAsExpected(name, "--variant", QUICK_VARIANTS.get(name));
    }

    @Tag("soak")
    @Timeout(value = LIMIT_MINUTES + 1, unit = TimeUnit.MINUTES)
    @ParameterizedTest
    @MethodSource("drills")
    void everyHazardAppearsAndEveryRemedyHolds(String name) {
        assertGoesAsExpected(name);
    }

    @Tag("soak")
    @Test
    void onRedisTheVariantsThatOnlyEbbHasAreLeftOut() {
        Outcome outcome = drill(
                "recovery",
                "--size",
                "20",
                "--variant",
                "damage-unchecked,damage-checked",
                "--server-command",
                Programs.redisServer().get(0));

        assertThat(outcome.out())
                .contains("a value was served that nobody had written", "only Ebb has them: damage-checked.");
        assertThat(outcome.status()).isZero();
    }

    @Tag("soak")
    @Timeout(value = LIMIT_MINUTES + 1, unit = TimeUnit.MINUTES)
    @Test
    void redisClusterLosesWritesBesideEbbWhichLosesNone() {
        Outcome outcome = drill(
                "reshard",
                "--size",
                "20",
                "--failures",
                "1",
                "--variant",
                "majority,redis-cluster",
                "--server-command",
                Programs.redisServer().get(0));

        assertThat(outcome.out())
                .containsPattern("majority +safe")
                .containsPattern("redis-cluster +hazard: an acknowledged write was lost\n");
        assertThat(outcome.status()).isZero();
    }

    @Tag("soak")
    @ParameterizedTest
    @CsvSource({"stale-read, 'cut,hide'", "lock-recipes, 'evicted,maxmemory-protect'", "expiry-storm, 'unsliced,timer'"
    })
    void onRedisNoDirectiveOfEbbsIsUsed(String name, String variants) {
        Outcome outcome = drill(
                name,
                "--size",
                "20",
                "--variant",
                variants,
                "--server-command",
                Programs.redisServer().get(0));

        assertThat(outcome.out()).contains("Left out", "Every ");
        assertThat(outcome.status()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void aRehearsalLeavesTheUsersFilesAlone(String appendOnly) throws IOException {
        Server server = processes
                .restartable("--appendonly", appendOnly, "--dbfilename", "mine.rdb", "--appendfilename", "mine.aof")
                .start();
        server.client().mset("a", "1", "b", "2");
        server.stop();
        Map<Path, Long> before = sizesIn(server.dir());

        Outcome outcome = drill(
                "recovery", "--size", "20", "--json", "--from", server.dir().toString());

        assertThat(outcome.out()).contains("\"lost\":0", "\"keys_loaded\":2,\"keys_after_kill\":2");
        assertThat(sizesIn(server.dir())).isEqualTo(before);
    }

    @Test
    void filesThatDoNotLoadFailTheRehearsal() throws IOException {
        Path folder = processes.newFolder();
        Files.writeString(folder.resolve("dump.rdb"), "REDIS0011 and no more");

        Outcome outcome = drill("recovery", "--from", folder.toString());

        assertThat(outcome.out()).contains("NO VERDICT", "dump.rdb");
        assertThat(outcome.status()).isOne();
    }

    @Test
    void anInterruptedDrillLeavesNoServer() {
        Child drill = processes.spawn(Programs.ebb("drill", "write-loss", "--size", "1000"));
        ProcessHandle process = ProcessHandle.of(drill.pid()).orElseThrow();
        await("its servers")
                .until(() -> process.children()
                                .filter(child ->
                                        child.info().commandLine().orElse("").contains("--dir"))
                                .count()
                        == 2);
        List<ProcessHandle> servers = process.children().toList();

        drill.signal("TERM");
        drill.finish();

        assertThat(servers).noneMatch(ProcessHandle::isAlive);
    }

    @Test
    void theListAndAMistakeBothNameTheDrills() {
        assertThat(drill().out()).contains(drills().toList());
        assertThat(drill("lock").err()).contains(drills().toList());
        assertThat(drill("write-loss", "--clients", "0").err()).contains("--clients must be from 1 to 64, not 0");
    }

    private void assertGoesAsExpected(String name, String... options) {
        Path page = processes.newFolder().resolve("a report.html");
        Stream<String> usual = Stream.of(name, "--size", "20", "--json", "--report", page.toString());

        Outcome outcome = drill(Stream.concat(usual, Stream.of(options)).toArray(String[]::new));

        assertThat(outcome.out())
                .startsWith("{\"drill\":\"" + name + "\",\"as_expected\":true,")
                .hasLineCount(1);
        assertThat(outcome.status()).isZero();
        assertThat(page).content().contains("<svg");
    }

    private Outcome drill(String... arguments) {
        List<String> command = new ArrayList<>(Programs.ebb("drill"));
        command.addAll(List.of(arguments));
        Child child = processes.spawn(command);
        await("the drill to end").atMost(Duration.ofMinutes(LIMIT_MINUTES)).until(() -> !child.isAlive());
        return child.finish();
    }

    private static Map<Path, Long> sizesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.collect(
                    Collectors.toMap(file -> file, file -> file.toFile().length()));
        }
    }
}

package dev.ebb.lab.custom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.cluster.Signal;
import dev.ebb.lab.judge.Judgement;
import dev.ebb.lab.schedule.Schedule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the ways of a client do to the verdict. The clients are lines of shell, and there is no server. */
class ClientFleetTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String HOLD = """
            {"client":"a","op":"hold","key":"k","start_ms":1,"end_ms":5}""";

    @TempDir
    Path folder;

    private final RunNotes notes = new RunNotes();
    private ClientFleet fleet;

    @AfterEach
    void killClients() throws IOException {
        fleet.close();
    }

    @Test
    void aClientThatExitsByItselfNeedsNoLastLineBreak() throws IOException {
        runToEnd("printf %s \"$HOLD\"");

        assertThat(judge().verdict()).isEqualTo("safe");
    }

    @Test
    void aCrashLeavesNoVerdictAndShowsTheErrors() throws IOException {
        runToEnd("echo \"$HOLD\"; echo no such module >&2; exit 7");

        assertThat(judge().verdict()).isEqualTo("NO VERDICT: client-1 exited with status 7");
        assertThat(notes.notes()).singleElement().asString().endsWith("no such module");
    }

    @Test
    void aViolationOutweighsACrash() throws IOException {
        runToEnd("echo \"$HOLD\"; echo \"$HOLD\" | sed s/\\\"a\\\"/\\\"b\\\"/; exit 7");

        assertThat(judge().conclusion().exitStatus()).isOne();
    }

    @Test
    void oneSilentClientLeavesNoVerdict() throws IOException {
        start("[ -z \"$HOLD\" ] || echo \"$HOLD\"", Duration.ZERO);
        fleet.start("client-2", Map.of("HOLD", ""));
        await(() -> !fleet.isAnyRunning());

        assertThat(judge().verdict()).isEqualTo("NO VERDICT: client-2 printed nothing");
    }

    @Test
    void aBadLineIsNamedWithItsClient() throws IOException {
        start("echo; echo \"$HOLD\"", Duration.ZERO);
        fleet.start("client-2", Map.of("HOLD", "connected"));
        await(() -> !fleet.isAnyRunning());

        assertThatThrownBy(this::judge).hasMessageStartingWith("the output of client-2, line 2: not valid JSON");
    }

    @Test
    void whatIsQuotedFromAClientHasNoPassword() throws IOException {
        start("echo \"$HOLD\"; echo \"$HOLD\" >&2; [ -z \"$EBB_PASSWORD\" ]", Duration.ZERO);
        fleet.start("client-2", Map.of("HOLD", "redis://app:se%2Fcret@db or se/cret", "EBB_PASSWORD", "se/cret"));
        await(() -> !fleet.isAnyRunning());

        assertThatThrownBy(this::judge).hasMessageContaining("@db or").hasMessageNotContaining("cret");
        assertThat(notes.notes()).singleElement().asString().endsWith("redis://...@db or ...");
    }

    @Test
    void aQuoteThatIsCutShortKeepsNoPartOfThePassword() throws IOException {
        start("echo \"$HOLD\"", Duration.ZERO);
        fleet.start("client-2", Map.of("HOLD", "x".repeat(93) + "swordfish", "EBB_PASSWORD", "swordfish"));
        await(() -> !fleet.isAnyRunning());

        assertThatThrownBy(this::judge).hasMessageEndingWith("xxx...");
    }

    @Test
    void theTailOfTheErrorsDoesNotBeginWithinAPassword() throws IOException {
        start("echo \"$HOLD\"; printf %s \"$ERRORS\" >&2; [ -z \"$ERRORS\" ]", Duration.ZERO);
        String errors = "swordfish" + "\n".repeat(8180) + "gave up";
        fleet.start("client-2", Map.of("HOLD", "", "ERRORS", errors, "EBB_PASSWORD", "swordfish"));
        await(() -> !fleet.isAnyRunning());

        fleet.review(notes);
        assertThat(notes.notes()).containsExactly("The standard error of client-2 ends with:\n  gave up");
    }

    @Test
    void aFloodIsStopped() throws IOException {
        runToEnd("head -c 140000000 /dev/zero >&2; sleep 60");

        fleet.review(notes);
        assertThat(notes.doubts()).singleElement().asString().contains("more than 128 MiB");
    }

    @Test
    void aPausedProgramBehindAShellGetsToPrintItsLastLine() throws IOException {
        start("sh -c 'trap \"echo \\\"\\$HOLD\\\"; exit 9\" TERM; sleep 60 & echo; wait'; true", PATIENCE);
        await(fleet::areReady);
        fleet.signal("client-1", Signal.STOP);

        fleet.stop("client-1");

        assertThat(judge().verdict()).isEqualTo("safe");
    }

    @Test
    void aClientThatIgnoresSigtermIsKilledWithItsChildrenAndItsHalfLineIsDropped() throws IOException {
        start("trap '' TERM; sleep 60 & echo $! >&2; printf '%s\\n{\"cli' \"$HOLD\"; wait", Duration.ZERO);
        await(fleet::areReady);

        fleet.finish();

        assertThat(judge().verdict()).isEqualTo("safe");
        assertThat(notes.notes())
                .anyMatch(note -> note.contains("was killed"))
                .anyMatch(note -> note.contains("cut short"));
        long child =
                Long.parseLong(Files.readString(folder.resolve("client-1.log")).strip());
        assertThat(ProcessHandle.of(child).flatMap(process -> process.info().command()))
                .isEmpty();
    }

    private void runToEnd(String command) throws IOException {
        start(command, Duration.ZERO);
        await(() -> !fleet.isAnyRunning());
    }

    private void start(String command, Duration grace) throws IOException {
        var cluster = new ClusterPlan(new ClusterPlan.Programs(List.of(), List.of(), null), 7000, 0, false, List.of());
        var plan = new CustomPlan(
                cluster, new Schedule(List.of()), command, 1, 1, Duration.ZERO, grace, false, null, null);
        fleet = new ClientFleet(plan, folder);
        fleet.start("client-1", Map.of("HOLD", HOLD));
    }

    private Judgement judge() throws IOException {
        fleet.review(notes);
        return new ClientHistory(folder.resolve("history"), fleet.runs(), notes)
                .judge()
                .ofRun(List.of(), notes.doubts());
    }

    private static void await(BooleanSupplier condition) {
        assertThat(Polling.until(condition::getAsBoolean, PATIENCE)).isTrue();
    }
}

package dev.ebb.lab.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillResult;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.drills.failures.RecoveryDrill;
import dev.ebb.lab.drills.failures.WriteLossDrill;
import dev.ebb.lab.drills.locks.LockRecipesDrill;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.LostWrites;
import dev.ebb.lab.rig.ServerProgram;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ReportsTest {
    private static final String HOSTILE = "<script>\"&";
    private static final Event LOST = new Event(HOSTILE, Event.Kind.WRITE, HOSTILE, 1, 0, 1000, Event.Outcome.OK);
    private static final Event FAULT =
            new Event("node-1", Event.Kind.FAULT, "killed", Event.NONE, 500, 9000, Event.Outcome.OK);
    private static final History HISTORY = new History(List.of(LOST, FAULT));
    private static final DrillSettings SETTINGS = new DrillSettings(
            new ServerProgram(List.of(HOSTILE), false),
            new ServerProgram(List.of("ebb"), true),
            Duration.ZERO,
            Optional.empty(),
            1,
            7,
            100,
            3,
            Optional.empty());

    @ParameterizedTest
    @CsvSource({
        "HAZARD, true, true",
        "HAZARD, false, false",
        "REMEDY, true, false",
        "REMEDY, false, true",
        "MEASUREMENT, true, false"
    })
    void aHazardMustAppearAndNothingElseMay(Variant.Role role, boolean violated, boolean expected) {
        DrillResult result = resultOf(role, violated, null);

        assertThat(result.isAsExpected()).isEqualTo(expected);
        assertThat(TextReport.of(result).contains("Not as expected: trial.")).isNotEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "HAZARD, Every hazard appeared.",
        "REMEDY, Every remedy held.",
        "MEASUREMENT, Every variant was measured."
    })
    void theSummarySpeaksOnlyOfWhatWasRun(Variant.Role role, String summary) {
        assertThat(resultOf(role, role == Variant.Role.HAZARD, null).verdict()).isEqualTo(summary);
    }

    @Test
    void aVariantThatCouldNotRunIsNoSuccess() {
        DrillResult result = resultOf(Variant.Role.REMEDY, false, "node-1 does not start");

        assertThat(result.isAsExpected()).isFalse();
        assertThat(TextReport.of(result)).contains("NO VERDICT: node-1 does not start");
    }

    @ParameterizedTest
    @EnumSource(Variant.Role.class)
    void aVariantThatDidNotFinishShowsNoZero(Variant.Role role) throws IOException {
        DrillResult result = resultOf(role, false, "node-1 does not start");

        assertThat(TextReport.of(result)).containsPattern("trial +- ");
        assertThat(JsonReport.of(result).toString()).contains("\"violations\":null");
        assertThat(HtmlReport.of(List.of(result)))
                .contains("<td>-</td>", "NO VERDICT")
                .doesNotContain("<td>0</td>");
    }

    @ParameterizedTest
    @EnumSource(names = {"REMEDY", "MEASUREMENT"})
    void aLossWithinItsBoundIsCalledBoundedAndDrawnAsALoss(Variant.Role role) throws IOException {
        DrillResult result = resultOf(role, new LostWrites(Duration.ofSeconds(1)).judge(HISTORY), null);
        String verdict = "bounded: 1 of 1 acknowledged writes were lost, all within 1,000 ms of a fault";

        assertThat(result.isAsExpected()).isTrue();
        assertThat(TextReport.of(result))
                .contains(verdict, "can still lose data: trial.")
                .doesNotContain("safe");
        assertThat(JsonReport.of(result).toString()).contains("\"violations\":0", verdict, "\"lost\":1");
        assertThat(HtmlReport.of(List.of(result)))
                .contains("<p class=\"limited\">" + verdict, "<rect class=\"violation\"")
                .doesNotContain("class=\"good\"");
    }

    @ParameterizedTest
    @CsvSource({"aof-always, ^safe$", "aof-everysec, power cut", "aof-no, power cut", "damage-checked, ^detected"})
    void onlyWhatSurvivesAPowerCutIsCalledSafe(String name, String verdict) {
        Variant variant = variantOf(new RecoveryDrill(), name);
        Event found = new Event("node-1", Event.Kind.FOUND, HOSTILE, 1, 9000, 9000, Event.Outcome.OK);
        History history = new History(List.of(LOST, FAULT, found));

        assertThat(new Trial(variant, history, variant.check().judge(history), null).verdict())
                .containsPattern(verdict);
    }

    @ParameterizedTest
    @CsvSource({
        "watchdog, keeps the lock for ever",
        "lock-renew, keeps the lock for ever",
        "maxmemory-protect, cannot reclaim",
        "lock-full-cache, cannot reclaim"
    })
    void aPriceThatNoFigureMeasuresIsGivenInWords(String name, String price) {
        Variant variant = variantOf(new LockRecipesDrill(), name);
        History history = new History(List.of(new Event("ann", Event.Kind.HOLD, "job", 1, 0, 9, Event.Outcome.OK)));

        assertThat(new Trial(variant, history, variant.check().judge(history), null).price())
                .hasValueSatisfying(words -> assertThat(words).contains(price));
    }

    @Test
    void aRemedyShowsItsPriceAndItsCaveat() throws IOException {
        Findings findings =
                new Findings().figure("no_grant_ms", 2100).figure("refused", 0).caveat("clocks must agree");
        DrillResult result = resultOf(Variant.Role.REMEDY, findings, null);

        assertThat(List.of(TextReport.of(result), JsonReport.of(result).toString(), HtmlReport.of(List.of(result))))
                .allSatisfy(report -> assertThat(report)
                        .contains("no grant for up to 2,100 ms after a fault", "clocks must agree")
                        .doesNotContain("writes refused"));
    }

    @Test
    void jsonHasTheDrillAndEachVariantsFigures() {
        assertThat(JsonReport.of(resultOf(Variant.Role.HAZARD, true, null)))
                .hasToString(
                        "{\"drill\":\"write-loss\",\"as_expected\":true,\"seed\":7,\"variants\":[{\"name\":\"trial\",\"role\":\"hazard\",\"violations\":1,"
                                + "\"as_expected\":true,\"verdict\":\"hazard: lost\",\"acknowledged\":1}]}");
    }

    @Test
    void thePageMarksViolationsShadesFaultsAndKeepsTextAsText() throws IOException {
        assertThat(HtmlReport.of(List.of(resultOf(Variant.Role.HAZARD, true, null))))
                .contains("<rect class=\"violation\"", "<rect class=\"shade\"", "&lt;script&gt;&quot;&amp;")
                .doesNotContain("<script", "http");
    }

    private static DrillResult resultOf(Variant.Role role, boolean violated, @Nullable String problem) {
        Findings findings = new Findings().figure("acknowledged", 1);
        if (violated) {
            findings.violation(LOST, "lost");
        }
        return resultOf(role, findings, problem);
    }

    private static DrillResult resultOf(Variant.Role role, Findings findings, @Nullable String problem) {
        Variant variant = new Variant("trial", HOSTILE, role, false, rig -> {}, history -> findings);
        return new DrillResult(
                new WriteLossDrill(), SETTINGS, List.of(new Trial(variant, HISTORY, findings, problem)), List.of());
    }

    private static Variant variantOf(Drill drill, String name) {
        return drill.variants(SETTINGS).stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}

package dev.ebb.lab.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.lab.drill.DrillResult;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.drills.failures.WriteLossDrill;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.rig.ServerProgram;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportsTest {
    private static final String HOSTILE = "<script>\"&";
    private static final Event LOST = new Event(HOSTILE, Event.Kind.WRITE, HOSTILE, 1, 0, 1000, Event.Outcome.OK);
    private static final Event FAULT =
            new Event("node-1", Event.Kind.FAULT, "killed", Event.NONE, 500, 9000, Event.Outcome.OK);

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

    @Test
    void aVariantThatCouldNotRunIsNoSuccess() {
        DrillResult result = resultOf(Variant.Role.REMEDY, false, "node-1 does not start");

        assertThat(result.isAsExpected()).isFalse();
        assertThat(TextReport.of(result)).contains("NO VERDICT: node-1 does not start");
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
        Variant variant = new Variant("trial", HOSTILE, role, false, rig -> {}, history -> findings);
        DrillSettings settings = new DrillSettings(
                new ServerProgram(List.of(HOSTILE), false),
                new ServerProgram(List.of("ebb"), true),
                Duration.ZERO,
                Optional.empty(),
                1,
                7,
                100,
                3,
                Optional.empty());
        return new DrillResult(
                new WriteLossDrill(),
                settings,
                List.of(new Trial(variant, new History(List.of(LOST, FAULT)), findings, problem)),
                List.of());
    }
}

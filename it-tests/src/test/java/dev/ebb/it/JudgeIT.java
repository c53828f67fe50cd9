package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class JudgeIT {
    private static final String EXAMPLE = Programs.examples("judge.md", "json").get(0);

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void theManualsExamplePrintsWhatThePageShows() throws IOException {
        Path history = Files.writeString(processes.newFolder().resolve("history.jsonl"), EXAMPLE);
        Path page = history.resolveSibling("history.html");

        Outcome outcome = processes.run(Programs.ebb("judge", history.toString(), "--report", page.toString()));

        assertThat(outcome.out())
                .isEqualTo(Programs.examples("judge.md", "text").get(0));
        assertThat(outcome.status()).isOne();
        assertThat(page).content().contains("<svg");
    }

    @Test
    void aReportThatCannotBeWrittenIsNamedWithTheCause() {
        Path folder = processes.newFolder();

        Outcome outcome = processes
                .spawn(Programs.ebb("judge", "-", "--report", folder.toString()))
                .type(EXAMPLE)
                .finish();

        assertThat(outcome.err()).contains("can't write " + folder + ": Is a directory");
        assertThat(outcome.status()).isEqualTo(2);
    }

    @Test
    void aBadLineOnStandardInputHasStatus2() {
        Outcome outcome = processes
                .spawn(Programs.ebb("judge", "-", "--json"))
                .type(EXAMPLE + "{}\n")
                .finish();

        assertThat(outcome.err()).contains("standard input, line 5: the field 'client' is missing");
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.status()).isEqualTo(2);
    }
}

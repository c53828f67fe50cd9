package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.ConsoleStep;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.LocalCluster;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.lab.cluster.Folders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Types the commands of docs/tutorial.md, with a folder and ports of its own, and expects the output that the page shows. */
@Tag("soak")
class TutorialIT {
    private static final String FOLDER = "data/cluster";

    /** A person gives replication and elections time by typing slowly. The test repeats these commands instead. */
    private static final Pattern ONLY_READS = Pattern.compile("ebb (cli .*GET .*|cluster status|diff .*)");

    @RegisterExtension
    @Order(1)
    final Processes processes = new Processes();

    @RegisterExtension
    @Order(2)
    final LocalCluster cluster = new LocalCluster(processes);

    @Test
    void everyCommandPrintsWhatThePageShows() throws IOException {
        List<ConsoleStep> steps = ConsoleStep.allIn(String.join("", Programs.examples("tutorial.md", "console")));
        assertThat(steps).hasSizeGreaterThan(25);

        for (ConsoleStep step : steps) {
            if (step.command().equals("rm -r " + FOLDER)) {
                Folders.delete(cluster.folder());
            } else if (ONLY_READS.matcher(step.command()).matches()) {
                Patience.await(step.command()).untilAsserted(() -> check(step));
            } else {
                check(step);
            }
        }
        cluster.assertNothingRuns();
    }

    private void check(ConsoleStep shown) {
        ConsoleStep step = shown.withPorts(cluster::port);
        step.assertShows(type(step));
    }

    private Outcome type(ConsoleStep step) {
        List<String> words = step.words().stream()
                .map(word -> word.replace(FOLDER, cluster.folder().toString()))
                .toList();
        assertThat(words).startsWith("ebb");
        return switch (words.get(1)) {
            case "cluster" -> cluster.attempt(words.get(2), from(words, 3));
            case "cli" -> processes.run(Programs.ebb(asAtATerminal(words)));
            default -> EmbeddedTool.run(from(words, 1));
        };
    }

    private String[] asAtATerminal(List<String> cli) {
        List<String> words = new ArrayList<>(List.of("cli", "--no-raw"));
        if (!cli.contains("-p")) {
            words.addAll(List.of("-p", Integer.toString(cluster.port(1))));
        }
        words.addAll(List.of(from(cli, 2)));
        return words.toArray(String[]::new);
    }

    private static String[] from(List<String> words, int first) {
        return words.stream().skip(first).toArray(String[]::new);
    }
}

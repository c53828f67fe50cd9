package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Words;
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
import java.util.stream.Collectors;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Types the commands of docs/tutorial.md, with a folder and ports of its own, and expects the output that the page shows. */
class TutorialIT {
    private static final String FOLDER = "data/cluster";
    private static final int FIRST_PORT = 6379;
    private static final Pattern PORT = Pattern.compile("\\b(6379|6380|6381)\\b");
    private static final Pattern STEP = Pattern.compile("(?m)^\\$ (.+?)( +# fails)?\\n((?:(?!\\$ ).*\\n)*)");

    /** A person gives replication and elections time by typing slowly. The test repeats these commands instead. */
    private static final Pattern ONLY_READS = Pattern.compile("ebb (cli .*GET .*|cluster status|diff .*)");

    private record Step(String command, boolean fails, String output) {}

    @RegisterExtension
    @Order(1)
    final Processes processes = new Processes();

    @RegisterExtension
    @Order(2)
    final LocalCluster cluster = new LocalCluster(processes);

    @Test
    void everyCommandPrintsWhatThePageShows() throws IOException {
        List<Step> steps = STEP.matcher(String.join("", Programs.examples("tutorial.md", "console")))
                .results()
                .map(found -> new Step(found.group(1), found.group(2) != null, found.group(3)))
                .toList();
        assertThat(steps).hasSizeGreaterThan(25);

        for (Step step : steps) {
            if (step.command.equals("rm -r " + FOLDER)) {
                Folders.delete(cluster.folder());
            } else if (ONLY_READS.matcher(step.command).matches()) {
                Patience.await(step.command).untilAsserted(() -> check(step));
            } else {
                check(step);
            }
        }
        cluster.assertNothingRuns();
    }

    private void check(Step step) {
        Outcome outcome = type(step.command);
        assertThat(outcome.status()).as("%s: %s", step.command, outcome).isEqualTo(step.fails ? 1 : 0);
        assertThat(outcome.out()).as(step.command).matches(asPattern(withOwnPorts(step.output)));
    }

    private Outcome type(String command) {
        List<String> words = Words.split(withOwnPorts(command)).stream()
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

    private String withOwnPorts(String text) {
        return PORT.matcher(text)
                .replaceAll(port -> Integer.toString(cluster.port(1 + Integer.parseInt(port.group()) - FIRST_PORT)));
    }

    /** Dots on a line of their own stand for any lines, and dots within a line for any part of it. */
    private static String asPattern(String shown) {
        return shown.lines()
                .map(line ->
                        line.equals("...") ? "(?s:.*)" : Pattern.quote(line).replace("...", "\\E.*\\Q") + "\n")
                .collect(Collectors.joining());
    }

    private static String[] from(List<String> words, int first) {
        return words.stream().skip(first).toArray(String[]::new);
    }
}

package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.cli.client.EmbeddedCli;
import dev.ebb.it.harness.ConsoleStep;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol;

/**
 * Types each of the manual's {@code console} blocks that has only plain {@code ebb cli} commands at a fresh server, and
 * expects the output that the page shows. The tutorial is left to {@link TutorialIT}.
 */
class ConsoleExamplesIT {
    private static final int LEAST_EXAMPLES = 15;

    /** One command for the first or the second server, with no other option, and no pipe or redirection. */
    private static final Pattern PLAIN_COMMAND = Pattern.compile("ebb cli (-p (6379|6380) )?[A-Z]+( +[^ |<>&]\\S*)*");

    /** A person gives replication time by typing slowly. The test repeats these commands instead. */
    private static final Pattern ONLY_READS = Pattern.compile("ebb cli (-p \\d+ )?(GET|INFO) .*");

    record Example(String page, List<ConsoleStep> steps) {
        boolean isPlain() {
            return !steps.isEmpty()
                    && steps.stream().map(ConsoleStep::command).allMatch(PLAIN_COMMAND.asMatchPredicate());
        }

        boolean mentions(String text) {
            return steps.stream().anyMatch(step -> step.command().contains(text));
        }

        @Override
        public String toString() {
            return page + ": " + steps.get(0).command();
        }
    }

    @RegisterExtension
    final Processes processes = new Processes();

    static List<Example> examples() throws IOException {
        try (Stream<Path> files = Files.list(Programs.checkout().resolve("docs"))) {
            List<Example> examples = files.map(file -> file.getFileName().toString())
                    .filter(page -> page.endsWith(".md") && !page.equals("tutorial.md"))
                    .sorted()
                    .flatMap(page -> Programs.examples(page, "console").stream()
                            .map(block -> new Example(page, ConsoleStep.allIn(block))))
                    .filter(Example::isPlain)
                    .toList();
            assertThat(examples).hasSizeGreaterThanOrEqualTo(LEAST_EXAMPLES);
            return examples;
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    void everyCommandPrintsWhatThePageShows(Example example) throws IOException {
        List<Server> servers = setUpFor(example);

        for (ConsoleStep shown : example.steps) {
            ConsoleStep step = shown.withPorts(node -> servers.get(node - 1).port());
            if (ONLY_READS.matcher(step.command()).matches()) {
                Patience.await(step.command()).untilAsserted(() -> step.assertShows(type(step, servers.get(0))));
            } else {
                step.assertShows(type(step, servers.get(0)));
            }
        }
    }

    /** Starts the servers, and the subscriber, that the text before an example tells its reader to have. */
    private List<Server> setUpFor(Example example) {
        Server first = processes.embedded().start();
        if (example.mentions("PUBLISH news")) {
            Connection subscriber = first.connect().getConnection();
            subscriber.sendCommand(Protocol.Command.SUBSCRIBE, "news");
            subscriber.getOne();
        }
        if (example.mentions("MIGRATE")) {
            return List.of(first, processes.embedded().start());
        }
        if (example.mentions("6380") || example.mentions("TYPE replica")) {
            return List.of(
                    first,
                    processes.embedded().start(Processes.replicaOf(first)).awaitSyncWith(first));
        }
        return List.of(first);
    }

    /** Returns what a terminal would show, which does not include the carriage returns in INFO. */
    private static Outcome type(ConsoleStep step, Server byDefault) throws IOException {
        List<String> typed = step.words().stream().skip(2).toList();
        List<String> arguments = new ArrayList<>(List.of("--no-raw"));
        if (!typed.get(0).equals("-p")) {
            arguments.addAll(List.of("-p", Integer.toString(byDefault.port())));
        }
        arguments.addAll(typed);
        Outcome outcome = EmbeddedCli.run(arguments, "");
        return new Outcome(outcome.status(), outcome.out().replace("\r\n", "\n"), outcome.err());
    }
}

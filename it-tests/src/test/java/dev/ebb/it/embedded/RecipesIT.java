package dev.ebb.it.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Words;
import dev.ebb.client.Client;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.junit.EmbeddedEbb;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the transcripts in docs/recipes.md. A recipe that shows a configuration gets a primary and a replica with it.
 */
@ResourceLock(Processes.DEFAULT_PORTS)
class RecipesIT {
    private static final Pattern RECIPE =
            Pattern.compile("(?ms)^## ([^\n]+)\n.*?(?:^```conf\n(.*?)^```.*?)?^```text\n(.*?)^```");
    private static final Pattern PLACEHOLDER = Pattern.compile("<[a-z-]+>");

    record Recipe(String configuration, String transcript) {}

    /** What each placeholder, such as {@code <id>}, has stood for in a reply. It stands for the same from then on. */
    private final Map<String, String> placeholders = new HashMap<>();

    static Stream<Named<Recipe>> recipes() throws IOException {
        return RECIPE.matcher(Files.readString(Programs.checkout().resolve("docs/recipes.md")))
                .results()
                .map(found ->
                        Named.of(found.group(1), new Recipe(Objects.toString(found.group(2), ""), found.group(3))));
    }

    @ParameterizedTest
    @MethodSource("recipes")
    void aRecipeGetsTheRepliesThatItShows(Recipe recipe) throws IOException {
        String[] directives = recipe.configuration.lines().toArray(String[]::new);
        try (EmbeddedEbb ebb = EmbeddedEbb.startWithReplicas(directives.length == 0 ? 0 : 1, directives)) {
            Iterator<String> lines = recipe.transcript.lines().iterator();
            while (lines.hasNext()) {
                runUntilACrash(lines, ebb);
            }
        }
    }

    private void runUntilACrash(Iterator<String> lines, EmbeddedEbb ebb) throws IOException {
        try (Client client = Client.connect(ebb.primary().host(), ebb.primary().port(), Patience.LIMIT)) {
            while (lines.hasNext()) {
                String line = lines.next();
                if (line.equals("# the primary crashes and restarts")) {
                    ebb.primary().restart();
                    return;
                } else if (line.equals("# the primary crashes, and its replica is promoted")) {
                    ebb.awaitReplication();
                    ebb.primary().crash();
                    ebb.replicas().get(0).promote();
                    return;
                } else if (line.startsWith("# ")) {
                    ebb.advanceClock(Duration.ofSeconds(Long.parseLong(line.split(" ")[1])));
                } else {
                    Reply reply = client.ask(
                            Words.split(filled(line.substring("> ".length()))).toArray(String[]::new));
                    expect(line, show(reply), lines.next());
                }
            }
        }
    }

    /** A star stands for a number that differs from run to run. */
    private static String asPattern(String shown) {
        return Pattern.quote(shown).replace("*", "\\E\\d+\\Q");
    }

    private void expect(String command, String reply, String shown) {
        List<String> actual = List.of(reply.split(", ", -1));
        List<String> expected = List.of(shown.split(", ", -1));
        for (int i = 0; i < Math.min(actual.size(), expected.size()); i++) {
            if (PLACEHOLDER.matcher(expected.get(i)).matches()) {
                placeholders.putIfAbsent(expected.get(i), actual.get(i));
            }
        }
        assertThat(reply).as(command).matches(asPattern(filled(shown)));
    }

    private String filled(String line) {
        return PLACEHOLDER.matcher(line).replaceAll(found -> placeholders.getOrDefault(found.group(), found.group()));
    }

    private static String show(Reply reply) {
        if (reply instanceof Reply.Aggregate) {
            return reply.items().stream().map(RecipesIT::show).collect(Collectors.joining(", "));
        }
        return reply instanceof Reply.Nil ? "(nil)" : reply.text();
    }
}

package dev.ebb.it;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Every name that release 0.1.0 offered is still there, and its servers replicate with today's. */
class LastReleaseIT {
    private static final String RELEASE = "0.1.0";

    /** Each line has a kind, such as {@code directive}, and a name. Never take one out. */
    private static final Path NAMES =
            Programs.checkout().resolve("it-tests/src/test/resources/fixtures/" + RELEASE + "/interface.txt");

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void itsCommandsDirectivesFiguresAndMetricsAreStillThere() throws IOException, InterruptedException {
        int port = processes.freePort();
        Server server = processes.ebb("--metrics-port", Integer.toString(port), "--appendonly", "yes");
        Jedis client = server.start().client();
        // Some figures show only once there has been a key, or an error.
        client.setex("k", 1000, "v");
        assertThatThrownBy(() -> client.incr("k")).hasMessageContaining("not an integer");
        HttpRequest scrape = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/metrics"))
                .build();
        String metrics = HttpClient.newHttpClient()
                .send(scrape, HttpResponse.BodyHandlers.ofString())
                .body();

        assertThat(client.commandList()).containsAll(promised("command"));
        assertThat(client.configGet("*").keySet()).containsAll(promised("directive"));
        assertThat(client.info().lines().map(line -> line.split(":", 2)[0])).containsAll(promised("INFO"));
        assertThat(metrics.lines().filter(line -> line.startsWith("# TYPE ")).map(line -> line.split(" ", -1)[2]))
                .containsAll(promised("metric"));
    }

    @Test
    void itsSubcommandsStillHaveTheirOptions() throws IOException {
        Map<String, List<String>> bySubcommand = promised("option").stream()
                .collect(groupingBy(
                        line -> line.substring(0, line.lastIndexOf(' ') + 1),
                        mapping(line -> line.substring(line.lastIndexOf(' ') + 1), toList())));

        bySubcommand.forEach((subcommand, options) -> assertThat(EmbeddedTool.run((subcommand + "--help").split(" "))
                        .out()
                        .split("[^\\w-]+"))
                .as("the help of ebb %s", subcommand)
                .containsAll(options));
    }

    @Tag("soak")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaFollowsAPrimaryOfTheOtherRelease(boolean isPrimaryOlder) throws IOException {
        Server older = processes.ebb().withProgram(Programs.release("server"));
        Server primary = (isPrimaryOlder ? older : processes.embedded()).start();
        Server replica = isPrimaryOlder ? processes.embedded() : older;

        // Database 0 arrives in the snapshot, and database 1 in the stream.
        FixturesIT.fill(primary.client(), RELEASE, 0);
        replica.start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        FixturesIT.fill(primary.client(), RELEASE, 1);

        // Some of the checks write.
        replica.awaitSyncWith(primary).client().replicaofNoOne();
        FixturesIT.assertContent(replica.client(), Path.of(RELEASE, "rdb"));
    }

    private static List<String> promised(String kind) throws IOException {
        List<String> names = Files.readAllLines(NAMES).stream()
                .filter(line -> line.startsWith(kind + " "))
                .map(line -> line.substring(kind.length() + 1))
                .toList();
        assertThat(names).isNotEmpty();
        return names;
    }
}

package dev.ebb.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.client.Client;
import dev.ebb.commands.generator.Grammar;
import dev.ebb.commands.generator.RequestGenerator;
import dev.ebb.commands.generator.Vocabulary;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * An Ebb replica applies whatever Redis sends it for random writes. That is often not the request itself, so {@link
 * DifferentialIT} does not meet it. The data is compared with a Redis replica's, as Redis leaves some details of consumer
 * groups out of its stream.
 */
class FollowingIT extends BesideRedis {
    private static final int REQUESTS = Integer.getInteger("ebb.requests", 15_000);
    private static final int REQUESTS_PER_DATA_CHECK = 250;

    @Test
    void ebbSkipsNothingAndEndsWithTheSameData() throws IOException {
        List<Grammar> writes = writes();
        Random random = new Random(Seeds.ofRun());
        RequestGenerator requests = new RequestGenerator(random, new Vocabulary(random));
        Twins twins = new Twins(ebb, redis);
        Server primary =
                processes.redis("--save", "", "--repl-diskless-sync-delay", "0").start();
        for (Server replica : List.of(ebbServer, redisServer)) {
            replica.client().replicaof(Loopback.HOST, primary.port());
            replica.awaitSyncWith(primary);
        }

        try (Client writer = Client.connect(Loopback.HOST, primary.port(), Patience.LIMIT)) {
            for (int i = 1; i <= REQUESTS; i++) {
                List<String> words = requests.wellFormed(writes.get(random.nextInt(writes.size())));
                // Each server has its own last digits for a distance.
                if (!Coverage.isKnownDifference(words) && !words.contains("STOREDIST")) {
                    Vocabulary.preparationFor(words).ifPresent(request -> Twins.ask(writer, request));
                    // Between MULTI and EXEC, a command cannot block.
                    List.of(List.of("MULTI"), words, List.of("EXEC")).forEach(request -> Twins.ask(writer, request));
                    twins.remember(words);
                }
                if (i % REQUESTS_PER_DATA_CHECK == 0) {
                    assertThat(writer.call("WAIT", "2", Long.toString(Patience.LIMIT.toMillis()))
                                    .number())
                            .isEqualTo(2);
                    twins.compareData();
                    assertThat(String.join("\n", twins.differences.values()))
                            .as("seed " + Seeds.ofRun())
                            .isEmpty();
                }
            }
        }

        assertThat(ebbServer.info().number("unexpected_error_replies"))
                .as(ebbServer.log())
                .isZero();
        assertThat(primary.info().number("sync_full")).isEqualTo(2);
    }

    /** Each write that both servers have, as many times as it is to be drawn. */
    private List<Grammar> writes() throws IOException {
        List<Grammar> writes = new ArrayList<>();
        for (Grammar command : Declared.allOf(ebb)) {
            if (!Coverage.isExcused(command.name()) && isWrite(redis, command)) {
                writes.addAll(Collections.nCopies(DifferentialIT.weight(command), command));
            }
        }
        return writes;
    }

    private static boolean isWrite(Client server, Grammar command) throws IOException {
        return server.call("COMMAND", "INFO", command.name()).items().get(0).items().get(2).items().stream()
                .anyMatch(flag -> flag.text().equals("write"));
    }
}

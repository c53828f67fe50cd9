package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BenchIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void itComparesEbbWithRedisAndLeavesBothEmpty() {
        Server ebb = processes.embedded().start();
        Server redis = processes.redis().start();

        Outcome outcome = bench(Integer.toString(ebb.port()), redis.address().toString(), "--json");

        assertThat(outcome.out())
                .containsPattern("\"name\":\"set-ex_p32.per_second\",\"values\":\\{[^n}]+},\"ratio\":\\d")
                .contains("\"set.bytes_per_key\"", "\"incr_p1.per_second\"");
        assertThat(outcome.status()).isZero();
        assertThat(List.of(ebb, redis)).allSatisfy(server -> {
            assertThat(server.info().number("keyspace_hits")).isPositive();
            assertThat(server.client().dbSize()).isZero();
        });
    }

    @Test
    void aServerWithDataIsLeftAlone() {
        Server server = processes.embedded().start();
        server.client().set("bench:s:00000001", "mine");

        assertThat(bench(server.address().toString()).err()).contains("holds 1 keys");
        assertThat(server.client().get("bench:s:00000001")).isEqualTo("mine");
    }

    @Test
    void aServerThatRefusesGetsNoScore() {
        Server full = processes.embedded("--maxmemory", "10kb").start();

        Outcome outcome = bench(full.address().toString());

        assertThat(outcome.err()).contains("has answered set with \"OOM");
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.status()).isOne();
        assertThat(full.client().dbSize()).isZero();
    }

    private Outcome bench(String... arguments) {
        List<String> command = new ArrayList<>(
                Programs.ebb("bench", "--keys", "2000", "--pass", "10", "--rounds", "1", "--connections", "4"));
        command.addAll(List.of(arguments));
        return processes.run(command);
    }
}

package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Kills the leader again and again while it appends large values. Set {@code ebb.killRounds} for a longer run. */
@Tag("soak")
class LeaderFailuresIT {
    private static final int ROUNDS = Integer.getInteger("ebb.killRounds", 9);

    /** Counts a write and stores its value, in one unit of the log. */
    private static final String WRITE =
            "local count = redis.call('INCR', KEYS[1]) redis.call('SET', KEYS[2], ARGV[1]) return count";

    @RegisterExtension
    final Processes processes = new Processes();

    private final Random random = new Random(Seeds.ofRun());
    private final List<Writer> writers =
            List.of(new Writer("large", 1 << 20), new Writer("larger", 3 << 19), new Writer("small", 16));
    private final ExecutorService threads = Executors.newFixedThreadPool(writers.size());

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    // Long runs outlast the usual limit, and each wait has a limit of its own.
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    @Test
    void nothingAcknowledgedIsLostAndNoMemberNeedsAnOperator() {
        Trio trio = Trio.ofProcesses(processes).start();

        for (int round = 0; round < ROUNDS; round++) {
            Server leader = trio.leader();
            killUnderLoad(trio, leader);
            trio.launch(leader);
            trio.awaitWhole();
            try (Jedis client = trio.leader().connect()) {
                writers.forEach(writer -> writer.verify(client));
            }
        }

        trio.awaitWhole();
        for (Server node : trio.nodes()) {
            writers.forEach(writer -> writer.verify(node.client()));
            assertThat(node.dir()).isDirectoryNotContaining("glob:**/consensus.damaged*");
        }
        long torn = trio.nodes().stream()
                .flatMap(node -> node.log().lines())
                .filter(line -> line.contains("Dropping that last write"))
                .count();
        System.out.println(ROUNDS + " kills lost none of "
                + writers.stream().mapToLong(writer -> writer.acknowledged).sum() + " writes, and tore " + torn
                + " entries.");
    }

    private void killUnderLoad(Trio trio, Server leader) {
        long target = writers.get(0).acknowledged + 1 + random.nextInt(3);
        List<CompletableFuture<Void>> load = writers.stream()
                .map(writer -> {
                    Jedis connection = leader.connect();
                    return CompletableFuture.runAsync(() -> writer.write(connection), threads);
                })
                .toList();
        await("some writes")
                .pollInterval(Duration.ofMillis(1 + random.nextInt(20)))
                .until(() -> writers.get(0).acknowledged >= target);
        trio.kill(leader);
        load.forEach(writing -> assertThatThrownBy(writing::join).hasCauseInstanceOf(JedisConnectionException.class));
    }

    private static final class Writer {
        private static final int STAMP_BYTES = 16;

        private final String key;
        private final int valueBytes;
        private volatile long acknowledged;

        Writer(String key, int valueBytes) {
            this.key = key;
            this.valueBytes = valueBytes;
        }

        void write(Jedis connection) {
            try (connection) {
                while (true) {
                    long next = acknowledged + 1;
                    assertThat(connection.eval(WRITE, 2, key + ":count", key, valueFor(next)))
                            .isEqualTo(next);
                    acknowledged = next;
                }
            }
        }

        /** The write that was under way at the kill may have committed or not, but not by half. */
        void verify(Jedis client) {
            long count = client.exists(key + ":count") ? Long.parseLong(client.get(key + ":count")) : 0;
            assertThat(count).as(key).isBetween(acknowledged, acknowledged + 1);
            assertThat(count == 0 || valueFor(count).equals(client.get(key)))
                    .as("%s holds its write %d", key, count)
                    .isTrue();
            acknowledged = count;
        }

        private String valueFor(long count) {
            return "%016d".formatted(count).repeat(valueBytes / STAMP_BYTES);
        }
    }
}

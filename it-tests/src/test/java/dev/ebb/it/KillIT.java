package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.tools.inspect.Inspector;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Kills a server under load, again and again on the same files. Set {@code ebb.killRounds} for a longer run. */
class KillIT {
    private static final int ROUNDS = Integer.getInteger("ebb.killRounds", 6);
    private static final int WRITERS = 4;
    private static final int BALLAST_KEYS = 50_000;
    private static final String SAVE_IN_PROGRESS = "temp-dump.rdb";

    private enum Moment {
        APPENDING,
        REWRITING,
        SAVING
    }

    @RegisterExtension
    final Processes processes = new Processes();

    private final Random random = new Random(Seeds.ofRun());
    private final ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    private final List<Writer> writers =
            IntStream.range(0, WRITERS).mapToObj(Writer::new).toList();

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    // Long runs outlast the usual limit, and each wait has a limit of its own.
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    @Test
    void nothingAcknowledgedIsLostAndNoTransactionIsSplit() throws IOException {
        Server server = processes.ebb("--appendonly", "yes", "--save", "").start();
        addBallast(server.client());
        server.client().save();
        Map<Moment, Integer> kills = new EnumMap<>(Moment.class);
        for (int round = 0; round < ROUNDS; round++) {
            // With two policies and three moments, six rounds try every pair.
            server.client().configSet("appendfsync", round % 2 == 0 ? "always" : "everysec");
            killUnderLoad(server, Moment.values()[round % Moment.values().length]);
            kills.merge(momentShownBy(server.dir()), 1, Integer::sum);

            assertThat(new Inspector(Progress.UNSEEN)
                            .inspect(
                                    Sources.at(server.dir().resolve("dump.rdb")).get(0))
                            .problem())
                    .isNull();
            Jedis client = server.start().client();
            writers.forEach(writer -> writer.verify(client));
            assertThat(client.dbSize()).isEqualTo(BALLAST_KEYS + 3 * WRITERS);
        }
        System.out.println(ROUNDS + " kills lost none of " + acknowledged() + " transactions. They struck " + kills);
    }

    private void killUnderLoad(Server server, Moment moment) throws IOException {
        Files.deleteIfExists(server.dir().resolve(SAVE_IN_PROGRESS));
        List<CompletableFuture<Void>> load = new ArrayList<>();
        for (Writer writer : writers) {
            Jedis connection = server.connect();
            long before = writer.acknowledged;
            load.add(CompletableFuture.runAsync(() -> writer.write(connection), threads));
            await("a writer's first reply").until(() -> writer.acknowledged > before);
        }
        awaitWrites(random.nextInt(1000));
        switch (moment) {
            case REWRITING -> server.client().bgrewriteaof();
            case SAVING -> server.client().bgsave();
            case APPENDING -> {}
        }
        // Most kills land inside the snapshot, and some around its end.
        awaitWrites(random.nextInt(1 << random.nextInt(11)));
        server.kill();
        load.forEach(writing -> assertThatThrownBy(writing::join).hasCauseInstanceOf(JedisConnectionException.class));
    }

    private void awaitWrites(int count) {
        long target = acknowledged() + count;
        await("more writes").pollInterval(Duration.ofMillis(1)).until(() -> acknowledged() >= target);
    }

    private long acknowledged() {
        return writers.stream().mapToLong(writer -> writer.acknowledged).sum();
    }

    private static Moment momentShownBy(Path dir) throws IOException {
        if (Files.exists(dir.resolve(SAVE_IN_PROGRESS))) {
            return Moment.SAVING;
        }
        try (Stream<Path> files = Files.list(dir.resolve("appendonlydir"))) {
            boolean hasProposal =
                    files.anyMatch(file -> file.getFileName().toString().startsWith("temp-"));
            return hasProposal ? Moment.REWRITING : Moment.APPENDING;
        }
    }

    /** It makes a snapshot take long enough to be hit. */
    private static void addBallast(Jedis client) {
        try (Pipeline pipeline = client.pipelined()) {
            for (int i = 0; i < BALLAST_KEYS; i++) {
                pipeline.set("ballast:" + i, Integer.toString(i).repeat(20));
            }
        }
    }

    /** Its keys follow from its count alone, so a transaction that is lost, repeated or split shows. */
    private static final class Writer {
        private static final int RECENT = 1000;
        private static final int MAX_WRITES_A_ROUND = 1_000_000;

        private final String count;
        private final String recent;
        private final String tally;
        private volatile long acknowledged;

        Writer(int number) {
            count = "count:" + number;
            recent = "recent:" + number;
            tally = "tally:" + number;
        }

        void write(Jedis connection) {
            for (int i = 0; i < MAX_WRITES_A_ROUND; i++) {
                long next = acknowledged + 1;
                Transaction transaction = connection.multi();
                transaction.incr(count);
                transaction.rpush(recent, Long.toString(next));
                transaction.ltrim(recent, -RECENT, -1);
                transaction.hincrBy(tally, Long.toString(next % RECENT), next);
                assertThat(transaction.exec()).first().isEqualTo(next);
                acknowledged = next;
            }
        }

        void verify(Jedis client) {
            long stored = Long.parseLong(client.get(count));
            // The transaction whose reply the kill cut off may have lasted.
            assertThat(stored).as(count).isBetween(acknowledged, acknowledged + 1);
            assertThat(client.lrange(recent, 0, -1))
                    .isEqualTo(LongStream.rangeClosed(Math.max(1, stored - RECENT + 1), stored)
                            .mapToObj(Long::toString)
                            .toList());
            assertThat(client.hvals(tally).stream().mapToLong(Long::parseLong).sum())
                    .isEqualTo(stored * (stored + 1) / 2);
            acknowledged = stored;
        }
    }
}

package dev.ebb.it.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import io.lettuce.core.RedisException;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.sync.RedisAdvancedClusterCommands;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import redis.clients.jedis.UnifiedJedis;

/** The manual's Java clients write through one cluster's failover and move. The steps share it, and run in order. */
@Execution(ExecutionMode.SAME_THREAD)
class ClusterClientsIT {
    private static final int WRITES_AROUND_A_FAULT = 10;
    private static final long HOLDER = 1;
    private static final long WAITER = 2;

    @RegisterExtension
    final Processes processes = new Processes();

    private final ShardedCluster cluster = new ShardedCluster(processes, List.of(3, 1));
    private final List<Runnable> closings = new ArrayList<>();
    private final List<Writer> writers = new ArrayList<>();

    /** Its slot loses its leader, and then moves. */
    private final String tag = cluster.keyOn(0);

    @Test
    void theManualShowsTheJavaSetUpsAsTheyAre() throws IOException {
        String source = Files.readString(
                Programs.checkout().resolve("it-tests/src/test/java/dev/ebb/it/sharding/ManualClusterClients.java"));

        assertThat(Programs.examples("cluster-clients.md", "java"))
                .hasSize(3)
                .allSatisfy(example -> assertThat(source).containsIgnoringWhitespaces(example));
    }

    @TestFactory
    Stream<DynamicTest> noClientLosesAWrite() {
        List<String> nodes =
                cluster.start().addresses().stream().map(Object::toString).toList();
        UnifiedJedis jedis = ManualClusterClients.jedis(nodes);
        closings.add(jedis::close);
        RedisClusterClient lettuce = ManualClusterClients.lettuce(nodes);
        closings.add(lettuce::shutdown);
        RedissonClient redisson = ManualClusterClients.redisson(nodes);
        closings.add(() -> redisson.shutdown(0, 5, TimeUnit.SECONDS));

        RedisAdvancedClusterCommands<String, String> commands =
                lettuce.connect().sync();
        writers.add(new Writer(tag + "jedis", jedis::sadd));
        writers.add(new Writer(tag + "lettuce", (key, word) -> addAgainIfReset(commands, key, word)));
        writers.add(new Writer(
                tag + "redisson",
                (key, word) -> redisson.getSet(key, StringCodec.INSTANCE).add(word)));
        RLock lock = redisson.getLock(tag + "lock");
        lock.lockAsync(10, TimeUnit.MINUTES, HOLDER).toCompletableFuture().join();

        return Stream.of(
                dynamicTest("through a crash of the leader", () -> writeThrough(this::crashTheLeader)),
                dynamicTest("through a move", () -> writeThrough(() -> cluster.move(ShardedCluster.slotOf(tag), 1))),
                dynamicTest("Redisson's lock has lasted, and passes to a waiter", () -> passOn(lock)));
    }

    @AfterEach
    void disconnect() {
        closings.forEach(Runnable::run);
    }

    /** Lettuce resends a command if its connection is closed, but fails it if the connection is reset. */
    private static void addAgainIfReset(
            RedisAdvancedClusterCommands<String, String> commands, String key, String word) {
        try {
            commands.sadd(key, word);
        } catch (RedisException e) {
            assertThat(e).hasRootCauseInstanceOf(IOException.class).hasMessageContaining("reset");
            commands.sadd(key, word);
        }
    }

    private void crashTheLeader() {
        cluster.shard(0).kill(cluster.shard(0).leader());
        cluster.shard(0).leader();
    }

    private void writeThrough(Runnable fault) {
        List<CompletableFuture<Void>> running =
                writers.stream().map(Writer::start).toList();
        try {
            awaitMoreWrites(running);
            fault.run();
            awaitMoreWrites(running);
        } finally {
            writers.forEach(writer -> writer.isStopping = true);
        }
        running.forEach(CompletableFuture::join);

        Server owner = cluster.leaderOf(tag);
        writers.forEach(
                writer -> assertThat(owner.client().smembers(writer.key)).isEqualTo(writer.acknowledged));
    }

    private void awaitMoreWrites(List<CompletableFuture<Void>> running) {
        for (Writer writer : writers) {
            int goal = writer.acknowledged.size() + WRITES_AROUND_A_FAULT;
            Patience.await("writes to " + writer.key)
                    .failFast(() -> running.forEach(each -> each.getNow(null)))
                    .until(() -> writer.acknowledged.size() >= goal);
        }
    }

    /** The lease outlasts the test, so only the holder's SPUBLISH can wake the waiter. */
    private void passOn(RLock lock) {
        Server owner = cluster.leaderOf(tag);
        CompletableFuture<Void> waiter =
                lock.lockAsync(10, TimeUnit.MINUTES, WAITER).toCompletableFuture();
        Patience.await("the waiter to subscribe")
                .until(() -> cluster.nodes().stream()
                        .anyMatch(node -> !node.client().pubsubShardChannels().isEmpty()));
        assertThat(waiter).isNotDone();

        lock.unlockAsync(HOLDER).toCompletableFuture().join();

        assertThat(waiter).succeedsWithin(Patience.LIMIT);
        assertThat(owner.client().hkeys(lock.getName()))
                .singleElement()
                .asString()
                .endsWith(":" + WAITER);
    }

    /** Adds numbers to a set, one at a time, on a thread of its own. It stops at the first error. */
    private static final class Writer {
        final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
        final String key;
        volatile boolean isStopping;
        private final BiConsumer<String, String> adding;

        Writer(String key, BiConsumer<String, String> adding) {
            this.key = key;
            this.adding = adding;
        }

        CompletableFuture<Void> start() {
            isStopping = false;
            return CompletableFuture.runAsync(this::write, task -> new Thread(task).start());
        }

        private void write() {
            while (!isStopping) {
                String word = Integer.toString(acknowledged.size());
                adding.accept(key, word);
                acknowledged.add(word);
            }
        }
    }
}

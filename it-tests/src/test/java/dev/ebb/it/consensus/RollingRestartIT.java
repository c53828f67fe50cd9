package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.exceptions.JedisException;

/** Runs the steps under "A rolling restart" in docs/consensus.md. */
@Tag("soak")
class RollingRestartIT {
    private static final int MAX_WRITES = 1_000_000;

    @RegisterExtension
    final Processes processes = new Processes();

    private final AtomicBoolean isDone = new AtomicBoolean();
    private final AtomicInteger acknowledgements = new AtomicInteger();

    @Test
    void aClientThatWritesThroughoutLosesNothing() throws IOException {
        try (GuardedGroup group = new GuardedGroup(processes)) {
            group.nodes().forEach(group::start);
            Server leader = group.awaitFit();
            CompletableFuture<List<String>> writer = CompletableFuture.supplyAsync(() -> write(group.names()));
            try {
                awaitMoreWrites();
                group.allBut(leader).forEach(follower -> restart(group, follower));
                restart(group, leader);
            } finally {
                isDone.set(true);
            }

            List<String> acknowledged = writer.join();
            for (Server node : group.nodes()) {
                await("every write to reach " + node.address()).untilAsserted(() -> {
                    List<String> stored = GuardedGroup.ask(node, jedis -> jedis.lrange("log", 0, -1));
                    assertThat(stored).doesNotHaveDuplicates().containsSubsequence(acknowledged);
                });
            }
        }
    }

    private void restart(GuardedGroup group, Server node) {
        await("step 1").until(() -> GuardedGroup.states(node).equals(List.of("fit", "fit", "fit")));
        group.stop(node);
        awaitMoreWrites();
        group.start(node);
        await("step 4").until(() -> group.get(node, "/ready").statusCode() == 200);
    }

    private void awaitMoreWrites() {
        int before = acknowledgements.get();
        await("the client to write").until(() -> acknowledgements.get() > before + 20);
    }

    /** Returns the values whose writes were acknowledged. */
    private List<String> write(List<String> nodes) {
        List<String> acknowledged = new ArrayList<>();
        try (RedisSentinelClient jedis = ManualClients.jedis(nodes, GuardedGroup.PASSWORD)) {
            for (int n = 0; n < MAX_WRITES && !isDone.get(); n++) {
                try {
                    jedis.rpush("log", Integer.toString(n));
                    acknowledged.add(Integer.toString(n));
                    acknowledgements.incrementAndGet();
                } catch (JedisException e) {
                    // The leader is changing, and the next value goes to whoever leads by then.
                }
            }
        }
        return acknowledged;
    }
}

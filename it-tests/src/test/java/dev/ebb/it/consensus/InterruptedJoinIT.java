package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import dev.ebb.lab.cluster.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

class InterruptedJoinIT {
    private static final int VALUES = 100;

    @RegisterExtension
    final Processes processes = new Processes();

    private final AtomicBoolean isDone = new AtomicBoolean();

    @Test
    void aNodeThatIsKilledWhileItsSnapshotArrivesJoinsWhileWritesGoOn() throws IOException {
        Trio trio = new Trio(processes, "--consensus-compact-size", "1mb").start();
        Jedis db = trio.leader().client();
        Random random = new Random(1);
        for (int i = 0; i < 3 * VALUES; i++) {
            byte[] value = new byte[200_000];
            random.nextBytes(value);
            db.set(Integer.toString(i % VALUES).getBytes(UTF_8), value);
        }
        db.incr("n");
        Server joiner = trio.followers().get(0);
        List<Server> others =
                trio.nodes().stream().filter(node -> node != joiner).toList();
        CompletableFuture<Void> writer =
                CompletableFuture.runAsync(() -> write(others), task -> new Thread(task).start());
        try {
            trio.kill(joiner);
            // A snapshot can slip through between two looks.
            await("a kill in mid-snapshot").pollInSameThread().until(() -> killInMidSnapshot(trio, joiner));

            trio.launch(joiner);

            await("it to serve")
                    .ignoreExceptionsInstanceOf(JedisException.class)
                    .until(() -> joiner.client().dbSize() == VALUES + 1);
        } finally {
            isDone.set(true);
        }
        writer.join();
        trio.awaitWhole();
        assertThat(joiner.client().get("n"))
                .isEqualTo(trio.leader().client().get("n"))
                .isNotEqualTo("1");
    }

    private static boolean killInMidSnapshot(Trio trio, Server joiner) throws IOException {
        Path folder = joiner.dir().resolve("consensus");
        Folders.delete(folder);
        trio.launch(joiner);
        await("a snapshot")
                .pollInterval(Duration.ofMillis(1))
                .until(() -> hasFilesIn(folder, "tmp") || hasFilesIn(folder, "sm"));
        boolean isArriving = !hasFilesIn(folder, "sm");
        trio.kill(joiner);
        return isArriving;
    }

    /** Ratis keeps a snapshot in "tmp" while it arrives, and then in "sm". */
    private static boolean hasFilesIn(Path folder, String name) {
        return childrenOf(folder.toFile())
                .flatMap(group -> childrenOf(new File(group, name)))
                .findAny()
                .isPresent();
    }

    private static Stream<File> childrenOf(File folder) {
        return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
    }

    private void write(List<Server> nodes) {
        for (int turn = 0; !isDone.get(); turn++) {
            try (Jedis db = nodes.get(turn % nodes.size()).connect()) {
                while (!isDone.get()) {
                    db.incr("n");
                }
            } catch (JedisException e) {
                // This node does not lead.
            }
        }
    }
}

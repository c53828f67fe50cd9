package dev.ebb.it.harness;

import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * The processes and folders of one test. All are gone when it ends, and a failed test prints their last output.
 *
 * <pre>
 * &#64;RegisterExtension
 * final Processes processes = new Processes();
 *
 * Server primary = processes.ebb("--appendonly", "yes").start();
 * Server replica = processes.ebb().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
 * primary.client().set("cart", "full");
 * primary.kill().start();
 * </pre>
 */
public final class Processes implements AfterEachCallback {
    private final List<Child> children = new CopyOnWriteArrayList<>();
    private final List<Jedis> connections = new CopyOnWriteArrayList<>();
    private final List<Path> folders = new CopyOnWriteArrayList<>();
    private final Thread killOnInterrupt = new Thread(() -> children.forEach(Child::kill));

    public Processes() {
        Runtime.getRuntime().addShutdownHook(killOnInterrupt);
    }

    /** The directive that makes a server a replica of this one. */
    public static String[] replicaOf(Server primary) {
        return new String[] {"--replicaof", Loopback.HOST, Integer.toString(primary.port())};
    }

    /** An Ebb server with a free port and an empty folder, not started yet. A configuration file may come first. */
    public Server ebb(String... directives) {
        return new Server(this, Programs.ebb("server"), List.of(directives));
    }

    /** Likewise a real Redis, which begins a full sync without its usual delay. */
    public Server redis(String... directives) {
        List<String> all = new ArrayList<>(List.of(directives));
        all.addAll(List.of("--repl-diskless-sync-delay", "0"));
        return new Server(this, Programs.redisServer(), all);
    }

    /** For tests that mix the two: {@code ebb} or {@code redis}. Neither delays a full sync. */
    public Server server(String kind) {
        return kind.equals("redis") ? redis() : ebb("--repl-diskless-sync-delay", "0");
    }

    /** Runs a command from {@link Programs} to its end. */
    public Outcome run(List<String> command) {
        return spawn(command).finish();
    }

    public Child spawn(List<String> command) {
        return spawn(new ProcessBuilder(command));
    }

    public Child spawn(ProcessBuilder builder) {
        Path folder = newFolder();
        return spawn(builder, folder.resolve("out"), folder.resolve("err"));
    }

    /** An empty folder. Its parent is the test's too. */
    public Path newFolder() {
        try {
            Path parent = Files.createTempDirectory("ebb-it-").toRealPath();
            folders.add(parent);
            return Files.createDirectory(parent.resolve("data"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Child spawn(ProcessBuilder builder, Path out, Path err) {
        var child = new Child(builder, out, err);
        children.add(child);
        return child;
    }

    Jedis closeAtEnd(Jedis connection) {
        connections.add(connection);
        return connection;
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        children.forEach(Child::kill);
        Runtime.getRuntime().removeShutdownHook(killOnInterrupt);
        if (context.getExecutionException().isPresent()) {
            children.forEach(child -> System.err.println(child.describe()));
        }
        connections.forEach(Processes::close);
        for (Path folder : folders) {
            delete(folder);
        }
    }

    private static void close(Jedis connection) {
        try {
            connection.close();
        } catch (JedisConnectionException e) {
            // Unsent commands had nowhere to go; the socket is closed all the same.
        }
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}

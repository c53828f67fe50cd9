package dev.ebb.it.harness;

import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * The servers, processes, ports and folders of one test. All are gone when it ends, and a failed test prints their last
 * output.
 *
 * <p>Take an {@link #embedded} server, which starts in milliseconds, or a {@link #restartable} one. Signals, a start
 * that fails, the launcher and limits on memory or files need a process, from {@link #ebb}.
 *
 * <p>Tests run in parallel, so each takes its ports from {@link #freePort}. One that judges time, or keeps every core
 * busy, is {@link org.junit.jupiter.api.parallel.Isolated}.
 *
 * <pre>
 * &#64;RegisterExtension
 * final Processes processes = new Processes();
 *
 * Server primary = processes.restartable("--appendonly", "yes").start();
 * Server replica = processes.embedded().start(Processes.replicaOf(primary)).awaitSyncWith(primary);
 * primary.client().set("cart", "full");
 * primary.kill().start();
 * </pre>
 */
public final class Processes implements AfterEachCallback {
    /** The lock of a test that leaves the choice of ports to {@code dev.ebb.junit}, which knows nothing of other tests. */
    public static final String DEFAULT_PORTS = "the ports that Loopback chooses by default";

    /** No process runs for long enough to repay the optimizing compiler. A test's own options come later, and win. */
    private static final String JAVA_OPTIONS = "-XX:TieredStopAtLevel=1";

    private final PortBlock ports = new PortBlock();
    private final List<InProcess> embeddedServers = new CopyOnWriteArrayList<>();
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

    /** An Ebb server in this JVM, with a free port and an empty folder, not started yet. A configuration file may come first. */
    public Server embedded(String... directives) {
        return new Server(this, null, List.of(directives));
    }

    /** Likewise on a port that old files dictate. The caller sees to it that no other test takes that. */
    public Server embeddedOn(int port, String... directives) {
        return new Server(this, null, List.of(directives), port);
    }

    /**
     * Likewise an Ebb server that the test crashes or restarts, or whose log it reads. It is embedded in a usual build. In
     * a soak run it is a process, so that the same test also meets real signals.
     */
    public Server restartable(String... directives) {
        return Boolean.getBoolean("ebb.soak") ? ebb(directives) : embedded(directives);
    }

    /** Likewise an Ebb server that is always a process of its own. */
    public Server ebb(String... directives) {
        return new Server(this, Programs.ebb("server"), List.of(directives));
    }

    /** Likewise a real Redis. */
    public Server redis(String... directives) {
        return new Server(this, Programs.redisServer(), List.of(directives));
    }

    /** For tests that mix the kinds: {@code embedded}, {@code restartable}, {@code ebb}, {@code redis} or {@code valkey}. */
    public Server server(String kind) {
        return switch (kind) {
            case "embedded" -> embedded();
            case "restartable" -> restartable();
            case "ebb" -> ebb();
            case "redis" -> redis();
            case "valkey" -> new Server(this, Programs.valkeyServer(), List.of());
            default -> throw new IllegalArgumentException("there is no kind of server named " + kind);
        };
    }

    /** A port that nothing listens on, and that no other test will take. */
    public int freePort() {
        return freePorts(1);
    }

    /** The first of so many consecutive ones. */
    public int freePorts(int count) {
        return ports.take(count);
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
        Programs.prepareLauncher();
        builder.environment().putIfAbsent(Loopback.PORTS_VARIABLE, ports.rangeForPrograms());
        builder.environment().merge("EBB_JAVA_OPTS", JAVA_OPTIONS, (own, usual) -> usual + " " + own);
        var child = new Child(builder, out, err);
        children.add(child);
        return child;
    }

    InProcess embed(String name, List<String> arguments, StringBuffer log) {
        var server = new InProcess(name, arguments, log);
        embeddedServers.add(server);
        return server;
    }

    Jedis closeAtEnd(Jedis connection) {
        connections.add(connection);
        return connection;
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        children.forEach(Child::kill);
        // A member of a group takes two seconds to close, most of them idle, so all close at once.
        embeddedServers.stream()
                .map(server -> CompletableFuture.runAsync(server::stop, task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        ports.close();
        Runtime.getRuntime().removeShutdownHook(killOnInterrupt);
        if (context.getExecutionException().isPresent()) {
            children.forEach(child -> System.err.println(child.describe()));
            embeddedServers.forEach(server -> System.err.println(server.describe()));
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

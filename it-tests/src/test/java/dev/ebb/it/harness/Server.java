package dev.ebb.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Info;
import dev.ebb.client.Remote;
import dev.ebb.client.ServerUrl;
import dev.ebb.client.SocketSource;
import dev.ebb.lab.cluster.Loopback;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * One server, Ebb or Redis, whose port, folder and log stay the same across restarts. An embedded one refuses the methods
 * that need a process.
 */
public final class Server {
    private static final String SYNC_DELAY = "--repl-diskless-sync-delay";

    private final Processes processes;

    /** Null for an embedded server. */
    private @Nullable List<String> program;

    private final List<String> directives;
    private final Path dir;
    private final int port;
    private final StringBuffer embeddedLog = new StringBuffer();
    private String javaOptions = "";
    private List<String> wrapper = List.of();
    private @Nullable Child child;
    private @Nullable InProcess embedded;
    private @Nullable Jedis client;

    Server(Processes processes, @Nullable List<String> program, List<String> directives) {
        this(processes, program, directives, processes.freePort());
    }

    Server(Processes processes, @Nullable List<String> program, List<String> directives, int port) {
        this.processes = processes;
        this.program = program;
        this.directives = directives;
        this.dir = processes.newFolder();
        this.port = port;
    }

    /** How a tool would name it, with no password. */
    public Remote remote() {
        return Remote.of(ServerUrl.parse("redis://" + address()), SocketSource.PLAIN);
    }

    public int port() {
        return port;
    }

    public HostAndPort address() {
        return new HostAndPort(Loopback.HOST, port);
    }

    /** The folder of its RDB and AOF. */
    public Path dir() {
        return dir;
    }

    public long pid() {
        return child().pid();
    }

    /** All that it has printed, in every run. */
    public String log() {
        return program == null ? embeddedLog.toString() : child().out();
    }

    /** A connection that is kept between calls, and replaced after a restart. */
    public Jedis client() {
        if (client == null || client.isBroken()) {
            client = connect();
        }
        return client;
    }

    /** A connection of its own, closed when the test ends. */
    public Jedis connect() {
        return processes.closeAtEnd(open());
    }

    public Info info() {
        return Info.parse(client().info());
    }

    boolean isEmbedded() {
        return program == null;
    }

    /** For an Ebb server's next start. */
    public Server withJavaOptions(String options) {
        requireProcess();
        javaOptions = options;
        return this;
    }

    /** From its next start it is this program, as after an upgrade. */
    public Server withProgram(List<String> command) {
        requireProcess();
        program = command;
        return this;
    }

    /** From its next start, runs it through a tool that sets up a process and then becomes it, such as {@code prlimit}. */
    public Server under(String tool, String... arguments) {
        requireProcess();
        wrapper = Programs.command(Programs.onPath(tool), arguments);
        return this;
    }

    /** Starts it with its first directives followed by these, and waits until it has loaded its data. */
    public Server start(String... moreDirectives) {
        if (program == null) {
            assertThat(embedded == null || !embedded.isRunning())
                    .as("the last run has ended")
                    .isTrue();
            embedded = processes.embed("server-" + port, arguments(moreDirectives), embeddedLog);
            client = null;
            return this;
        }
        launch(moreDirectives);
        Patience.await("the server on port " + port + " to answer")
                .failFast("the server exited", () -> !child().isAlive())
                .until(this::isServing);
        return this;
    }

    /** Starts it without waiting: for a start that should fail, go on with {@link #awaitExit}. */
    public Server launch(String... moreDirectives) {
        assertThat(child == null || !child.isAlive())
                .as("the last run has ended")
                .isTrue();
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(requireProcess());
        command.addAll(arguments(moreDirectives));
        Path log = dir.resolveSibling(dir.getFileName() + ".log");
        ProcessBuilder builder = new ProcessBuilder(command).directory(dir.toFile());
        builder.environment().merge("EBB_JAVA_OPTS", javaOptions, (inherited, own) -> inherited + " " + own);
        child = processes.spawn(builder, log, log);
        client = null;
        return this;
    }

    /** Waits for it to end by itself, and returns its exit status. */
    public int awaitExit() {
        return program == null ? embedded().awaitExit() : child().finish().status();
    }

    /** Sends SIGTERM, or does the same to an embedded server, and returns its exit status. */
    public int terminate() {
        if (program == null) {
            embedded().terminate();
        } else {
            signal("TERM");
        }
        return awaitExit();
    }

    /** A crash, as by {@code kill -9}. */
    public Server kill() {
        if (program == null) {
            embedded().stop();
        } else {
            child().kill();
        }
        return this;
    }

    /** Sends SHUTDOWN, and waits until it has stopped. An embedded server can do this too. */
    public Server shutDown() {
        client().shutdown();
        Patience.await("the server on port " + port + " to stop")
                .until(() -> embedded == null ? !child().isAlive() : !embedded.isRunning());
        return this;
    }

    /** A clean stop, then {@link #start}. */
    public Server restart(String... moreDirectives) {
        return stop().start(moreDirectives);
    }

    /** A clean stop, as by SIGTERM. */
    public Server stop() {
        assertThat(terminate()).as("exit status after SIGTERM").isZero();
        return this;
    }

    /** Freezes it with SIGSTOP. */
    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    public void signal(String name) {
        child().signal(name);
    }

    /** Waits until this replica has applied all that the primary has sent so far. */
    public Server awaitSyncWith(Server primary) {
        Patience.await("the replica on port " + port + " to catch up").until(() -> {
            Info theirs = primary.info();
            Info ours = info();
            return ours.says("master_link_status", "up")
                    && ours.says("master_replid", theirs.text("master_replid"))
                    && ours.number("slave_repl_offset") >= theirs.number("master_repl_offset");
        });
        return this;
    }

    private List<String> arguments(String... moreDirectives) {
        List<String> arguments = new ArrayList<>(directives);
        arguments.addAll(List.of(moreDirectives));
        // By default a primary waits five seconds for more replicas before it begins a full sync.
        if (!arguments.contains(SYNC_DELAY)) {
            arguments.addAll(List.of(SYNC_DELAY, "0"));
        }
        arguments.addAll(List.of("--bind", Loopback.HOST, "--port", Integer.toString(port), "--dir", dir.toString()));
        return arguments;
    }

    private List<String> requireProcess() {
        return Objects.requireNonNull(
                program, "an embedded server has no process: use Processes.ebb or Trio.ofProcesses");
    }

    private boolean isServing() {
        try (Jedis probe = open()) {
            return !Info.parse(probe.info()).says("loading", "1");
        } catch (JedisConnectionException e) {
            return false;
        } catch (JedisDataException e) {
            return String.valueOf(e.getMessage()).startsWith("NOAUTH");
        }
    }

    private Jedis open() {
        return new Jedis(
                address(),
                DefaultJedisClientConfig.builder()
                        .serverDefaultProtocol()
                        .timeoutMillis((int) Patience.LIMIT.toMillis())
                        .build());
    }

    private InProcess embedded() {
        return Objects.requireNonNull(embedded, "the server was never started");
    }

    private Child child() {
        requireProcess();
        return Objects.requireNonNull(child, "the server was never started");
    }
}

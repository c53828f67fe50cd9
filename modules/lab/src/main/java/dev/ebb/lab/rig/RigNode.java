package dev.ebb.lab.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.cluster.Signal;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Recorder;
import dev.ebb.lab.history.TimeToServe;
import dev.ebb.lab.links.Route;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node of a rig. Its ports, its folder and its log stay the same across restarts. */
public final class RigNode implements Gateway {
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(30);
    private static final int LOG_LINES_SHOWN = 3;
    private static final int PIPELINE = 100;

    private final String name;
    private final Route route;
    private final Path folder;
    private final ServerProgram program;
    private final Recorder recorder;
    private List<String> directives = List.of();
    private String javaOptions = "";
    private @Nullable Process process;
    private @Nullable Event fault;
    private boolean retired;

    RigNode(Route route, Path folder, ServerProgram program, Recorder recorder) {
        this.route = route;
        this.folder = folder;
        this.program = program;
        this.recorder = recorder;
        name = route.target();
    }

    public String name() {
        return name;
    }

    public int port() {
        return route.targetPort();
    }

    public String address() {
        return Loopback.HOST + ":" + port();
    }

    /** Where other nodes reach it, through the proxy. */
    public int linkPort() {
        return route.port();
    }

    public Path folder() {
        return folder;
    }

    /** The directives, as in {@code --save 1 1}, for every later start. They come after earlier ones. */
    public RigNode with(String... more) {
        directives = Stream.concat(directives.stream(), Stream.of(more)).toList();
        return this;
    }

    public RigNode replicaOf(RigNode primary) {
        return with("--replicaof", Loopback.HOST, Integer.toString(primary.linkPort()));
    }

    /** Starts it without waiting. */
    public synchronized void launch() throws IOException {
        if (retired) {
            throw new IOException("the drill was interrupted");
        }
        List<String> command = new ArrayList<>(program.command());
        command.addAll(List.of(
                "--bind",
                Loopback.HOST,
                "--port",
                Integer.toString(port()),
                "--dir",
                Files.createDirectories(folder).toString()));
        command.addAll(
                List.of("--replica-announce-port", Integer.toString(linkPort()), "--repl-diskless-sync-delay", "0"));
        command.addAll(directives);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putIfAbsent("EBB_JAVA_OPTS", javaOptions);
        process = builder.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
                .start();
    }

    /** For nodes that share the cores, and end before the optimizing compiler could pay for itself. */
    RigNode withQuickCompilerOnly() {
        javaOptions = "-XX:TieredStopAtLevel=1";
        return this;
    }

    /** Waits until it has loaded its data, and returns false if it exits instead. */
    public boolean awaitServing() throws IOException {
        // Loading has no time limit, because a large data set may take long.
        while (!Polling.until(() -> !isRunning() || says("loading", "0"), Rig.PATIENCE)) {
            if (!says("loading", "1")) {
                throw new IOException(name + " does not answer: " + logTail());
            }
        }
        endFault();
        return isRunning();
    }

    /** Starts it after a fault, and records how long it took to serve. */
    public void restart() throws IOException {
        endFault();
        long startUs = recorder.nowUs();
        launch();
        if (!awaitServing()) {
            throw new IOException(name + " does not start again: " + logTail());
        }
        recorder.addSince(startUs, name, Event.Kind.REPAIR, TimeToServe.RESTART, Event.NONE);
    }

    /** As by {@code kill -9}. */
    public void kill() {
        running().destroyForcibly().onExit().join();
        beginFault("killed");
    }

    public void pause() throws IOException {
        Signal.STOP.sendTo(running().toHandle());
        beginFault("paused");
    }

    public void resume() throws IOException {
        Signal.CONT.sendTo(running().toHandle());
        endFault();
    }

    public Client connect() throws IOException {
        return connect(locate(), REPLY_TIMEOUT);
    }

    @Override
    public HostPort locate() {
        return new HostPort(Loopback.HOST, port());
    }

    /** Always connects to this node, whichever is named. */
    @Override
    public Client connect(HostPort node, Duration replyTimeout) throws IOException {
        return Client.connect(Loopback.HOST, port(), replyTimeout);
    }

    /** Runs a command that has to succeed, and leaves it out of the history. */
    public Reply call(String... command) throws IOException {
        try (Client client = connect()) {
            return client.call(command);
        }
    }

    /**
     * Runs a command for each number below a count, in pipelines, and leaves them out of the history. All have to
     * succeed.
     */
    public void callMany(int count, IntFunction<List<String>> command) throws IOException {
        try (Client client = connect()) {
            for (int first = 0; first < count; first += PIPELINE) {
                for (Reply reply : client.askAll(IntStream.range(first, Math.min(count, first + PIPELINE))
                        .mapToObj(command)
                        .toList())) {
                    if (reply instanceof Reply.Failure) {
                        throw new IOException(name + " refuses a command: " + reply.text());
                    }
                }
            }
        }
    }

    public Info info() throws IOException {
        return Info.parse(call("INFO").text());
    }

    /** Whether its INFO has this value. False if it does not answer. */
    public boolean says(String field, String value) {
        try {
            return info().says(field, value);
        } catch (IOException e) {
            return false;
        }
    }

    /** The end of its log, on one line. */
    public String logTail() throws IOException {
        List<String> lines =
                new String(Files.readAllBytes(log()), UTF_8).lines().toList();
        return String.join(" | ", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
    }

    /** Ends it for good. A shutdown hook may call this while the drill goes on. */
    synchronized void retire() {
        retired = true;
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** A fault that is still in force ends with the run. */
    public synchronized void endFault() {
        if (fault != null) {
            recorder.addSince(fault.startUs(), name, Event.Kind.FAULT, fault.subject(), Event.NONE);
            fault = null;
        }
    }

    synchronized void beginFault(String what) {
        endFault();
        fault = new Event(name, Event.Kind.FAULT, what, Event.NONE, recorder.nowUs(), 0, Event.Outcome.OK);
    }

    private boolean isRunning() {
        return running().isAlive();
    }

    private synchronized Process running() {
        return requireNonNull(process, "it was never started");
    }

    private Path log() {
        return folder.resolveSibling(name + ".log");
    }
}

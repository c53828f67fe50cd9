package dev.ebb.lab.cluster;

import dev.ebb.client.Client;
import dev.ebb.client.Info;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One of a cluster's programs, running or not.
 *
 * @param command its command line without {@code --replicaof}, which depends on who is the primary at each start
 * @param password empty for none, as in {@code requirepass}
 * @param process the process of its latest start, or null if it was never started
 * @param pauseSent whether the last signal that the cluster sent to that process was SIGSTOP
 */
public record ClusterProcess(
        String name,
        Kind kind,
        int port,
        List<String> command,
        String password,
        @Nullable ProcessId process,
        boolean pauseSent) {
    static final String PROXY_NAME = "proxy";
    static final Duration REPLY_TIMEOUT = Duration.ofSeconds(5);

    public enum Kind {
        NODE,
        SENTINEL,
        PROXY
    }

    static ClusterProcess planned(String name, Kind kind, int port, List<String> command, String password) {
        return new ClusterProcess(name, kind, port, List.copyOf(command), password, null, false);
    }

    public static String nodeName(int number) {
        return "node-" + number;
    }

    /** A user may write {@code 2} for {@code node-2}. */
    static String fullName(String typed) {
        return typed.matches("\\d+") ? "node-" + typed : typed;
    }

    /** Its HTTP port for metrics, if it has one. */
    public OptionalInt metricsPort() {
        return MetricsPorts.in(command).of(0);
    }

    public String address() {
        return Loopback.HOST + ":" + port;
    }

    /**
     * The process, unless it has ended. Every signal goes through this handle, so none reaches an unrelated process
     * that has reused the pid.
     */
    public Optional<ProcessHandle> handle() {
        return Optional.ofNullable(process).flatMap(ProcessId::find);
    }

    public boolean isRunning() {
        return handle().isPresent();
    }

    public boolean isPaused() {
        return pauseSent && isRunning();
    }

    /** Its INFO. Empty if it does not answer, or if another server answers on its port. */
    public Optional<Info> info() {
        if (process == null || pauseSent || !isRunning()) {
            return Optional.empty();
        }
        String pid = Long.toString(process.pid());
        try {
            return Optional.of(Info.parse(call("INFO").text())).filter(info -> info.says("process_id", pid));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    Reply call(String... request) throws IOException {
        try (Client client = connectTo(port)) {
            return client.call(request);
        }
    }

    /** Logs in to this member, or to another with the same password. */
    Client connectTo(int memberPort) throws IOException {
        Client client = Client.connect(Loopback.HOST, memberPort, REPLY_TIMEOUT);
        try {
            if (!password.isEmpty()) {
                client.call("AUTH", password);
            }
            return client;
        } catch (IOException e) {
            client.close();
            throw e;
        }
    }

    /** The value of a directive that its command line has. */
    String valueOf(String directive) {
        return command.get(command.indexOf("--" + directive) + 1);
    }

    /** With another value for a directive that its command line has. */
    ClusterProcess with(String directive, String value) {
        List<String> changed = new ArrayList<>(command);
        changed.set(command.indexOf("--" + directive) + 1, value);
        return new ClusterProcess(name, kind, port, List.copyOf(changed), password, process, pauseSent);
    }

    ClusterProcess runBy(Process started) {
        return new ClusterProcess(name, kind, port, command, password, ProcessId.of(started), false);
    }

    ClusterProcess withPauseSent(boolean sent) {
        return new ClusterProcess(name, kind, port, command, password, process, sent);
    }
}

package dev.ebb.lab.cluster;

import dev.ebb.lab.client.Client;
import dev.ebb.lab.client.Info;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** A server process that a cluster started. */
public final class Node {
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(5);

    private final String name;
    private final int port;
    private final String password;
    private final ProcessId process;

    /** An empty password stands for none, as in {@code requirepass}. */
    Node(String name, int port, String password, ProcessId process) {
        this.name = name;
        this.port = port;
        this.password = password;
        this.process = process;
    }

    public String name() {
        return name;
    }

    public int port() {
        return port;
    }

    public String address() {
        return Loopback.HOST + ":" + port;
    }

    public long pid() {
        return process.pid();
    }

    public boolean isRunning() {
        return process.find().isPresent();
    }

    /** Its INFO, unless it is silent, or what answers on its port is some other server. */
    public Optional<Info> info() {
        if (!isRunning()) {
            return Optional.empty();
        }
        try (var client = Client.connect(Loopback.HOST, port, REPLY_TIMEOUT)) {
            if (!password.isEmpty()) {
                client.call("AUTH", password);
            }
            return Optional.of(Info.parse(client.call("INFO").text()))
                    .filter(info -> info.says("process_id", Long.toString(pid())));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    String password() {
        return password;
    }

    ProcessId process() {
        return process;
    }

    /** Sends SIGTERM, on which a server saves its data, and says whether it ended in time. */
    boolean stop(Duration patience) {
        process.find().ifPresent(ProcessHandle::destroy);
        return Polling.until(() -> !isRunning(), patience);
    }
}

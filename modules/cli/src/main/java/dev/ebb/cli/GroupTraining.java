package dev.ebb.cli;

import dev.ebb.client.Client;
import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.resp.Reply;
import dev.ebb.server.EmbeddedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The part of a {@link TrainingRun} that only the members of a consensus group need. A node that leads for the first time
 * loads some 300 classes, and the group takes no writes meanwhile. So this founds a group, and hands its lead over.
 */
final class GroupTraining {
    private static final int MEMBERS = 3;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final int firstPort = Loopback.freePorts(2 * MEMBERS);
    private final List<EmbeddedServer> members = new ArrayList<>();

    /** On a machine that is too busy it stops halfway, and the classes that it has loaded by then are archived. */
    void run(Path folder) throws IOException {
        try {
            for (int member = 0; member < MEMBERS; member++) {
                members.add(start(member, Files.createDirectory(folder.resolve("member-" + member))));
            }
            Polling.until(this::hasHandedOver, PATIENCE);
        } finally {
            members.forEach(EmbeddedServer::terminate);
            members.forEach(EmbeddedServer::crash);
        }
    }

    private EmbeddedServer start(int member, Path folder) throws IOException {
        String peers = IntStream.range(firstPort, firstPort + MEMBERS)
                .mapToObj(port -> Loopback.HOST + ":" + port + ":" + (port + MEMBERS))
                .collect(Collectors.joining(","));
        List<String> arguments = List.of(
                "--bind",
                Loopback.HOST,
                "--port",
                Integer.toString(firstPort + member),
                "--dir",
                folder.toString(),
                "--consensus-peers",
                peers,
                "--consensus-election-timeout",
                "500");
        return EmbeddedServer.start("member-" + member, arguments, System::currentTimeMillis);
    }

    /** The first member founds the group, and so leads it first. */
    private boolean hasHandedOver() {
        if (takesWrites(0)) {
            isOk(0, "FAILOVER");
            return false;
        }
        return IntStream.range(1, MEMBERS).anyMatch(this::takesWrites);
    }

    private boolean takesWrites(int member) {
        return isOk(member, "SET", "key", "value") && isOk(member, "TYPE", "key");
    }

    private boolean isOk(int member, String... command) {
        try (var client = Client.connect(Loopback.HOST, firstPort + member, PATIENCE)) {
            return client.call(command) instanceof Reply.Status;
        } catch (IOException e) {
            return false;
        }
    }
}

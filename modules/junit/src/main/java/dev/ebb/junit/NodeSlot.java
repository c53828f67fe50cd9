package dev.ebb.junit;

import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.links.Route;
import dev.ebb.replication.Replication;
import dev.ebb.replication.link.Address;
import dev.ebb.server.EmbeddedServer;
import dev.ebb.server.config.ConfigException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A node's ports and folder, and the server that runs on them, if any. Only its {@link Topology} starts and stops it.
 */
final class NodeSlot {
    private static final Set<String> RESERVED =
            Set.of("bind", "port", "dir", "replicaof", "slaveof", "replica-announce-port", "slave-announce-port");

    /**
     * Without timed saves, what a crash loses does not depend on the clock. Without the delay, a sync starts at once.
     */
    private static final List<String> DEFAULTS = List.of("--save", "", "--repl-diskless-sync-delay", "0");

    private final Route route;
    private final Path folder;
    private @Nullable EmbeddedServer server;

    NodeSlot(Route route, Path folder) {
        this.route = route;
        this.folder = folder;
    }

    /** Turns the user's lines of configuration into a server's arguments. */
    static List<String> argumentsFor(String... directives) {
        List<String> arguments = new ArrayList<>(DEFAULTS);
        for (String line : directives) {
            String name = line.strip().split("\\s", 2)[0].toLowerCase(Locale.ROOT);
            if (name.isEmpty() || name.startsWith("-") || line.strip().lines().count() > 1) {
                throw new IllegalArgumentException(
                        "each directive is one line of a configuration file, such as \"appendonly yes\"");
            }
            if (RESERVED.contains(name)) {
                throw new IllegalArgumentException("EmbeddedEbb sets the directive '" + name + "' itself");
            }
            arguments.add("--" + line.strip());
        }
        return arguments;
    }

    String name() {
        return route.target();
    }

    int port() {
        return route.targetPort();
    }

    /** Where other nodes reach it, through the proxy. */
    Address linkAddress() {
        return new Address(Loopback.HOST, route.port());
    }

    void start(List<String> common, NodeSlot primary, EpochClock clock) {
        List<String> arguments = new ArrayList<>(common);
        arguments.addAll(List.of("--bind " + Loopback.HOST, "--port " + port(), "--dir", folder.toString()));
        arguments.add("--replica-announce-port " + route.port());
        if (!equals(primary)) {
            arguments.add("--replicaof " + Loopback.HOST + " " + primary.route.port());
        }
        try {
            Files.createDirectories(folder);
            server = EmbeddedServer.start(name(), arguments, clock);
        } catch (IOException e) {
            if (e.getCause() instanceof ConfigException mistake) {
                throw new IllegalArgumentException(mistake.getMessage(), mistake);
            }
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** Empty while it is down. */
    Optional<EmbeddedServer> server() {
        return Optional.ofNullable(server).filter(EmbeddedServer::isRunning);
    }

    /** Empty while it is down. */
    <T> Optional<T> ask(Function<Replication, T> question) {
        return server().flatMap(running -> running.onReplication(question));
    }

    /** Returns false if it is down. */
    boolean tell(Consumer<Replication> order) {
        return ask(replication -> {
                    order.accept(replication);
                    return true;
                })
                .isPresent();
    }

    void crash() {
        server().ifPresent(EmbeddedServer::crash);
        server = null;
    }
}

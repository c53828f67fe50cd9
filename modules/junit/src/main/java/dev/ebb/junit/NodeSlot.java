package dev.ebb.junit;

import dev.ebb.client.HostPort;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.links.Route;
import dev.ebb.server.EmbeddedServer;
import dev.ebb.server.config.ConfigException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A node's ports and folder, and the server that runs on them, if any. Only its {@link Topology} uses it, under the
 * topology's lock.
 */
final class NodeSlot {
    private final Route route;
    private final Path folder;
    private @Nullable EmbeddedServer server;
    private boolean isPaused;

    NodeSlot(Route route, Path folder) {
        this.route = route;
        this.folder = folder;
    }

    String name() {
        return route.target();
    }

    /** Where clients reach it. */
    HostPort address() {
        return new HostPort(Loopback.HOST, route.targetPort());
    }

    /** Where its replicas reach it, through the proxy. */
    int linkPort() {
        return route.port();
    }

    void start(List<String> given, EpochClock clock) {
        List<String> arguments = new ArrayList<>(given);
        arguments.addAll(
                List.of("--bind " + Loopback.HOST, "--port " + route.targetPort(), "--dir", folder.toString()));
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

    /** Empty while it is down or paused, and so would not answer. */
    Optional<EmbeddedServer> awake() {
        return running().filter(running -> !isPaused);
    }

    boolean isAwake() {
        return awake().isPresent();
    }

    boolean isPaused() {
        return isPaused;
    }

    /** For an error's message about a node that is not {@linkplain #awake awake}. */
    String whyAbsent() {
        return isPaused ? "paused" : "down";
    }

    void pause() {
        running()
                .orElseThrow(() -> new IllegalStateException(name() + " is down, so it cannot be paused"))
                .pause();
        isPaused = true;
    }

    void resume() {
        running().ifPresent(EmbeddedServer::resume);
        isPaused = false;
    }

    void crash() {
        running().ifPresent(EmbeddedServer::crash);
        server = null;
        isPaused = false;
    }

    private Optional<EmbeddedServer> running() {
        return Optional.ofNullable(server).filter(EmbeddedServer::isRunning);
    }
}

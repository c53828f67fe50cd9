package dev.ebb.lab.cluster;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A primary and its replicas, as processes that outlive the command that started them. A folder identifies it. */
public final class Cluster {
    private static final Duration STOP_PATIENCE = Duration.ofMinutes(1);

    private final ClusterFolder folder;

    public Cluster(Path folder) {
        this.folder = new ClusterFolder(folder);
    }

    public Path folder() {
        return folder.path();
    }

    /** The nodes that the last {@link #up} started, running or not, the primary first. None after {@link #down}. */
    public List<Node> nodes() throws IOException {
        return folder.readNodes();
    }

    /** Starts the nodes on the data that the folder holds, and waits until the replicas are in sync. */
    public List<Node> up(ClusterPlan plan, Consumer<String> progress) throws IOException {
        try (Closeable lock = folder.lock()) {
            if (nodes().stream().anyMatch(Node::isRunning)) {
                throw new ClusterException(
                        "a cluster is already running in " + folder() + ". Stop it first, with 'cluster down'.");
            }
            for (int node = 0; node < plan.size(); node++) {
                if (!Loopback.isFree(plan.port(node))) {
                    throw new ClusterException("port " + plan.port(node)
                            + " is not free. Stop what uses it, or choose other ports with --port.");
                }
            }
            return new Startup(folder, plan, progress).run();
        }
    }

    /**
     * Stops the nodes, keeps their data, and returns how many were running. The primary goes first, so that its
     * replicas receive its last writes.
     */
    public int down() throws IOException {
        if (nodes().isEmpty()) {
            return 0;
        }
        try (Closeable lock = folder.lock()) {
            List<Node> running = nodes().stream().filter(Node::isRunning).toList();
            for (Node node : running) {
                // Never by force: a server that stays is one that has not managed to save.
                if (!node.stop(STOP_PATIENCE)) {
                    throw new ClusterException(node.name() + " (pid " + node.pid() + ") has not stopped after "
                            + STOP_PATIENCE.toSeconds() + " seconds. See " + folder.logOf(node.name()) + ".");
                }
            }
            folder.forgetNodes();
            return running.size();
        }
    }
}

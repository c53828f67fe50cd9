package dev.ebb.lab.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What to start: a primary as node 0, and its replicas on the ports that follow.
 *
 * @param serverCommand starts one server, given redis-server's arguments
 * @param directives {@code --name value ...} for every node
 */
public record ClusterPlan(List<String> serverCommand, int firstPort, int replicas, List<String> directives) {
    private static final int MAX_REPLICAS = 32;
    private static final int MAX_PORT = 65_535;
    private static final Set<String> RESERVED = Set.of("--port", "--dir", "--replicaof", "--slaveof", "--daemonize");

    public ClusterPlan {
        if (replicas < 0 || replicas > MAX_REPLICAS) {
            throw new ClusterException("--replicas must be from 0 to " + MAX_REPLICAS + ", not " + replicas + ".");
        }
        if (firstPort < 1 || firstPort > MAX_PORT - replicas) {
            throw new ClusterException(
                    "--port must be from 1 to " + (MAX_PORT - replicas) + ", not " + firstPort + ".");
        }
        if (!directives.isEmpty() && !directives.get(0).startsWith("--")) {
            throw new ClusterException("expected a directive such as --maxmemory, not '" + directives.get(0) + "'.");
        }
        for (String word : directives) {
            if (RESERVED.contains(word.toLowerCase(Locale.ROOT))) {
                throw new ClusterException(word + " cannot be given as a directive: the cluster decides it.");
            }
        }
    }

    int size() {
        return 1 + replicas;
    }

    int port(int node) {
        return firstPort + node;
    }

    /** The password that the directives require, or an empty one. */
    String password() {
        String password = "";
        for (int i = 1; i < directives.size(); i++) {
            if (directives.get(i - 1).equalsIgnoreCase("--requirepass")) {
                password = directives.get(i);
            }
        }
        return password;
    }

    List<String> command(int node, Path dataFolder) {
        List<String> command = new ArrayList<>(serverCommand);
        command.addAll(List.of("--port", Integer.toString(port(node)), "--dir", dataFolder.toString()));
        command.addAll(List.of("--appendonly", "yes"));
        if (node > 0) {
            command.addAll(List.of("--replicaof", Loopback.HOST, Integer.toString(firstPort)));
        }
        if (!password().isEmpty()) {
            command.addAll(List.of("--masterauth", password()));
        }
        command.addAll(directives);
        return command;
    }
}

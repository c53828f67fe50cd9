package dev.ebb.lab.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The nodes' ports for metrics. The {@code metrics-port} directive names that of node-1, and the other nodes take the
 * ports after it. Each node's port stands in its command line, so a restart keeps it.
 *
 * @param first 0 if the nodes serve no metrics
 */
record MetricsPorts(int first) {
    private static final String DIRECTIVE = "--metrics-port";

    /** Reads the directive from a command line. As in a server, the last one counts. */
    static MetricsPorts in(List<String> words) {
        int position = positionOfValue(words);
        if (position < 0) {
            return new MetricsPorts(0);
        }
        String value = position < words.size() ? words.get(position) : "";
        if (!value.matches("\\d{1,9}")) {
            throw new ClusterException(DIRECTIVE + " must be a port number, not '" + value + "'.");
        }
        return new MetricsPorts(Integer.parseInt(value));
    }

    /** Nodes count from 0. */
    OptionalInt of(int node) {
        return first == 0 ? OptionalInt.empty() : OptionalInt.of(first + node);
    }

    Set<Integer> ofFirst(int nodes) {
        return IntStream.range(0, nodes)
                .flatMap(node -> of(node).stream())
                .boxed()
                .collect(Collectors.toSet());
    }

    /** Turns a command line with the port of node-1 into one with this node's. */
    List<String> commandFor(int node, List<String> command) {
        List<String> own = new ArrayList<>(command);
        of(node).ifPresent(port -> own.set(positionOfValue(own), Integer.toString(port)));
        return own;
    }

    /** Refuses ports that do not exist, and those that the cluster needs for something else. */
    void check(int nodes, IntStream otherPorts) {
        int last = first + nodes - 1;
        String need = DIRECTIVE + " " + first + " gives " + nodes + " nodes the ports " + first + " to " + last;
        if (first != 0 && last > Loopback.MAX_PORT) {
            throw new ClusterException(need + ", but the highest port is " + Loopback.MAX_PORT + ".");
        }
        OptionalInt shared = otherPorts.filter(ofFirst(nodes)::contains).findFirst();
        if (shared.isPresent()) {
            throw new ClusterException(need + ", but the cluster itself listens on " + shared.getAsInt()
                    + ". Choose one further from --port.");
        }
    }

    private static int positionOfValue(List<String> words) {
        return IntStream.range(0, words.size())
                .filter(i -> words.get(i).equalsIgnoreCase(DIRECTIVE))
                .map(i -> i + 1)
                .max()
                .orElse(-1);
    }
}

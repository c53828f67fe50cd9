package dev.ebb.lab.links;

import org.jspecify.annotations.Nullable;

/**
 * A port of the proxy, and the node behind it.
 *
 * @param source the only node that connects to this port, or null if {@link CallerIdentity} has to find out who calls
 */
public record Route(
        int port, String target, int targetPort, @Nullable String source) {
    /** The port that a node announces to replicas and Sentinels in place of its own. */
    public static Route to(String target, int targetPort, int port) {
        return new Route(port, target, targetPort, null);
    }
}

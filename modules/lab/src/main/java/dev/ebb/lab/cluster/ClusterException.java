package dev.ebb.lab.cluster;

import java.util.List;

/** Why a cluster could not do what was asked, in words for the user. */
public final class ClusterException extends RuntimeException {
    ClusterException(String message) {
        super(message);
    }

    static ClusterException notAmong(String name, List<String> choices) {
        return new ClusterException("expected one of " + String.join(", ", choices) + ", not '" + name + "'.");
    }
}

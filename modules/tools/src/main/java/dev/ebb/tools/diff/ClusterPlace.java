package dev.ebb.tools.diff;

import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.client.Remote;
import dev.ebb.tools.sources.ClusterNodeLine;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a node stands in its cluster. A node's URL usually means the whole cluster, so a primary and its replica would
 * be the same data, and would be called equal whatever the replica holds.
 *
 * @param primaries those of all shards
 * @param primaryId the id of its own shard's primary, which may be the node itself
 */
record ClusterPlace(Set<HostPort> primaries, String id, String primaryId) {
    /** Null if the server is not sharded. If it refuses CLUSTER NODES, the two ids are empty. */
    static @Nullable ClusterPlace of(Remote node) throws IOException {
        try (Deployment deployment = node.open()) {
            if (!deployment.isSharded()) {
                return null;
            }
            Set<HostPort> primaries = deployment.shards().keySet();
            return ClusterNodeLine.ownIn(
                            deployment.entry().ask("CLUSTER", "NODES").text())
                    .map(own -> new ClusterPlace(primaries, own.id(), own.primaryId()))
                    .orElse(new ClusterPlace(primaries, "", ""));
        }
    }

    boolean isInClusterOf(ClusterPlace other) {
        return primaries.equals(other.primaries);
    }

    /** Whether the other is another node of the same shard. */
    boolean isShardMateOf(ClusterPlace other) {
        return isInClusterOf(other) && primaryId.equals(other.primaryId) && !id.equals(other.id);
    }
}

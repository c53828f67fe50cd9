package dev.ebb.lab.rig;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The nodes of a rig's sharded cluster, for one client. After each failure, the client starts from the next node. */
public final class RigCluster implements Gateway {
    private final List<RigNode> nodes;
    private int next;

    public RigCluster(List<RigNode> nodes) {
        this.nodes = nodes;
    }

    @Override
    public HostPort locate() {
        RigNode node = nodes.get(next);
        next = (next + 1) % nodes.size();
        return node.locate();
    }

    /** A node of Redis Cluster announces its port on the proxy. An address that is none of the rig's is never dialled. */
    @Override
    public Client connect(HostPort named, Duration replyTimeout) throws IOException {
        return nodes.stream()
                .filter(node -> named.port() == node.port() || named.port() == node.linkPort())
                .findFirst()
                .orElseThrow(() -> new IOException(named + " is no node of the drill"))
                .connect(named, replyTimeout);
    }
}

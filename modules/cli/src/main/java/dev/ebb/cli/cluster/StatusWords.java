package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.NodeStatus;
import dev.ebb.lab.links.Pair;
import java.util.Comparator;
import java.util.Locale;
import java.util.OptionalLong;

/** What the two forms of a status have in common. */
final class StatusWords {
    static final Comparator<Pair> LINK_ORDER = Comparator.comparing(Pair::one).thenComparing(Pair::other);

    private StatusWords() {}

    static String role(NodeStatus node) {
        return node.state().name().toLowerCase(Locale.ROOT);
    }

    /** For a Sentinel or the proxy, which have no role. */
    static String state(ClusterProcess member) {
        if (member.isPaused()) {
            return "paused";
        }
        return member.isRunning() ? "running" : "down";
    }

    static OptionalLong pid(ClusterProcess member) {
        return member.handle().stream().mapToLong(ProcessHandle::pid).findFirst();
    }
}

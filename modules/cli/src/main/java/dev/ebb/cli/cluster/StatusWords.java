package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.NodeStatus;
import dev.ebb.lab.links.LinkEnds;
import java.util.Comparator;
import java.util.Locale;
import java.util.OptionalLong;

/** The words and the order that the text and the JSON form of a status share. */
final class StatusWords {
    static final Comparator<LinkEnds> LINK_ORDER =
            Comparator.comparing(LinkEnds::one).thenComparing(LinkEnds::other);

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

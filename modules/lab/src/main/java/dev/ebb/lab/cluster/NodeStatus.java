package dev.ebb.lab.cluster;

import dev.ebb.client.Info;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a node says of itself at one moment. A node that does not answer has no figures.
 *
 * @param follows for a replica, its primary, if that is one of the cluster's nodes
 */
public record NodeStatus(
        ClusterProcess node,
        State state,
        Optional<String> follows,
        OptionalLong offset,
        OptionalLong lagBytes,
        OptionalLong keys) {
    public enum State {
        PRIMARY,
        REPLICA,
        /** A replica whose link to its primary is down. */
        UNLINKED,
        LOADING,
        PAUSED,
        /** Running, but not answering. */
        SILENT,
        DOWN
    }

    static List<NodeStatus> of(Roster roster) {
        List<Answer> answers = roster.nodes().stream()
                .map(node -> new Answer(node, node.info()))
                .toList();
        return answers.stream()
                .map(answer -> answer.status(
                        primariesAmong(roster.groupOf(answer.node().name()), answers), roster))
                .toList();
    }

    private static List<Info> primariesAmong(List<ClusterProcess> group, List<Answer> answers) {
        return answers.stream()
                .filter(answer -> group.contains(answer.node()))
                .flatMap(answer -> answer.info().stream())
                .filter(info -> info.says("role", "master"))
                .toList();
    }

    public String name() {
        return node.name();
    }

    public boolean takesCommands() {
        return state == State.PRIMARY || state == State.REPLICA || state == State.UNLINKED;
    }

    private record Answer(ClusterProcess node, Optional<Info> info) {
        NodeStatus status(List<Info> primaries, Roster roster) {
            OptionalLong none = OptionalLong.empty();
            if (info.isEmpty()) {
                return new NodeStatus(node, whySilent(), Optional.empty(), none, none, none);
            }
            Info own = info.get();
            boolean isPrimary = own.says("role", "master");
            return new NodeStatus(
                    node,
                    state(own),
                    isPrimary ? Optional.empty() : roster.nodeAt(own.number("master_port")),
                    OptionalLong.of(offset(own)),
                    isPrimary ? none : lag(own, primaries),
                    OptionalLong.of(own.keys()));
        }

        private State whySilent() {
            if (node.isPaused()) {
                return State.PAUSED;
            }
            return node.isRunning() ? State.SILENT : State.DOWN;
        }

        private static State state(Info own) {
            if (own.says("loading", "1")) {
                return State.LOADING;
            }
            if (own.says("role", "master")) {
                return State.PRIMARY;
            }
            return own.says("master_link_status", "up") ? State.REPLICA : State.UNLINKED;
        }

        /**
         * Offsets are comparable only under the same replication id. The nodes are asked one after another, so a
         * replica may seem to be ahead; its lag is then 0.
         */
        private static OptionalLong lag(Info replica, List<Info> primaries) {
            return primaries.stream()
                    .filter(primary -> primary.says("master_replid", replica.text("master_replid")))
                    .mapToLong(primary -> Math.max(0, offset(primary) - offset(replica)))
                    .findFirst();
        }

        private static long offset(Info info) {
            return info.number("master_repl_offset");
        }
    }
}

package dev.ebb.lab.discovery;

import dev.ebb.client.HostPort;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Asks each of the named nodes for its role. If several say that they are the primary, the one that was promoted last
 * wins, since an old primary that was cut off or restarted may not know that it has been replaced. The loser is not
 * turned to when the winner merely fails to answer, because that would lose writes by the drill's own doing.
 */
final class ByRole implements PrimarySearch {
    /** An address may be repointed while connections to the old server stay open, so they are renewed now and then. */
    private static final int LOOKS_PER_CONNECTION = 5;

    private final Set<HostPort> lastSeenAsReplicas = new HashSet<>();

    /** The nodes that have lost the role to another, and have not been seen as replicas since. */
    private final Set<HostPort> replaced = new HashSet<>();

    private final List<HostPort> nodes;
    private final Probes probes;
    private @Nullable HostPort chosen;
    private boolean seesRival;
    private int looks;

    ByRole(List<HostPort> nodes, Probes probes) {
        this.nodes = nodes;
        this.probes = probes;
    }

    @Override
    public Optional<NodeMap> look() {
        if (++looks % LOOKS_PER_CONNECTION == 0) {
            nodes.forEach(probes::disconnect);
        }
        Map<HostPort, String> primaries = new LinkedHashMap<>();
        List<HostPort> replicas = new ArrayList<>();
        for (HostPort node : nodes) {
            probes.stateOf(node).ifPresent(state -> {
                if (state.isPrimary()) {
                    primaries.put(node, state.runId());
                } else {
                    replicas.add(node);
                }
            });
        }
        replaced.removeAll(replicas);
        if (chosen != null && replicas.contains(chosen)) {
            // The successor has stepped down, so the role may go back to a node that it had replaced.
            replaced.clear();
        }
        Optional<HostPort> primary = choose(primaries.keySet());
        lastSeenAsReplicas.removeAll(primaries.keySet());
        lastSeenAsReplicas.addAll(replicas);
        List<HostPort> rivals =
                primary.map(winner -> rivalsOf(winner, primaries)).orElse(List.of());
        replaced.addAll(rivals);
        seesRival = !rivals.isEmpty();
        primary.ifPresent(this::turnTo);
        return primary.map(node -> NodeMap.unsharded(node, primaries.getOrDefault(node, ""), replicas));
    }

    @Override
    public String method() {
        return nodes.size() == 1
                ? "at this one address. If another address will take over, name that too"
                : "by asking " + nodes.size() + " nodes for their roles";
    }

    @Override
    public boolean seesRivalPrimary() {
        return seesRival;
    }

    /** A node that has just been promoted comes first, then the present choice, then any that was never replaced. */
    private Optional<HostPort> choose(Set<HostPort> claimants) {
        return claimants.stream()
                .filter(lastSeenAsReplicas::contains)
                .findFirst()
                .or(() -> Optional.ofNullable(chosen).filter(claimants::contains))
                .or(() -> claimants.stream()
                        .filter(node -> !replaced.contains(node))
                        .findFirst());
    }

    private void turnTo(HostPort winner) {
        // The former primary may be down, and so never be seen as a rival before it comes back without its data.
        if (chosen != null && !chosen.equals(winner) && !lastSeenAsReplicas.contains(chosen)) {
            replaced.add(chosen);
        }
        chosen = winner;
    }

    /** Two names may lead to one process, which its run ID shows. */
    private static List<HostPort> rivalsOf(HostPort winner, Map<HostPort, String> runIds) {
        String winnersId = runIds.getOrDefault(winner, "");
        return runIds.keySet().stream()
                .filter(node -> !node.equals(winner) && (winnersId.isEmpty() || !winnersId.equals(runIds.get(node))))
                .toList();
    }
}

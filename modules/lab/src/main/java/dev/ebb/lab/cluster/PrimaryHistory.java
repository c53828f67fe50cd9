package dev.ebb.lab.cluster;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/**
 * Which node became the primary last, and which ones it replaced. Sentinels and users can change roles without {@code
 * ebb cluster}, so a command asks the nodes before it acts, and before it kills or pauses one.
 *
 * @param deposed earlier primaries that may still report that role. Such a report does not make one the primary again.
 * @param epoch the epoch of the latest Sentinel election that is accounted for. New Sentinels count from 0.
 */
record PrimaryHistory(String primary, Set<String> deposed, long epoch) {
    static final PrimaryHistory FIRST = of(ClusterProcess.nodeName(1));

    /** The primary that Sentinels chose. */
    record Election(String primary, long epoch) {}

    static PrimaryHistory of(String primary) {
        return new PrimaryHistory(primary, Set.of(), 0);
    }

    PrimaryHistory passedTo(String heir, long newEpoch) {
        Set<String> earlier = new HashSet<>(deposed);
        earlier.add(primary);
        earlier.remove(heir);
        return new PrimaryHistory(heir, earlier, newEpoch);
    }

    /** Notes that these nodes no longer take themselves for the primary. */
    PrimaryHistory rejoinedBy(Set<String> replicas) {
        Set<String> remaining = new HashSet<>(deposed);
        remaining.removeAll(replicas);
        return new PrimaryHistory(primary, remaining, epoch);
    }

    /**
     * This history, updated with what the Sentinels and the nodes that answer report.
     *
     * @param claimants the nodes that call themselves a primary
     * @param followed for each replica, the node that it follows
     */
    PrimaryHistory seeing(List<String> claimants, Map<String, String> followed, Optional<Election> latest) {
        Optional<Election> news = latest.filter(election -> election.epoch > epoch);
        String heir = news.map(Election::primary)
                .or(() -> claimants.stream()
                        .filter(node -> !node.equals(primary) && !deposed.contains(node))
                        .findFirst())
                .orElse(followed.getOrDefault(primary, primary));
        Set<String> earlier = new HashSet<>(deposed);
        earlier.addAll(claimants);
        return new PrimaryHistory(primary, earlier, epoch)
                .passedTo(heir, news.map(Election::epoch).orElse(epoch))
                .rejoinedBy(followed.keySet());
    }

    static final class Format implements PropertiesFile.Format<PrimaryHistory> {
        @Override
        public Properties encode(PrimaryHistory primaryHistory) {
            var saved = new Properties();
            saved.setProperty("primary", primaryHistory.primary);
            saved.setProperty("deposed", String.join(" ", primaryHistory.deposed));
            saved.setProperty("epoch", Long.toString(primaryHistory.epoch));
            return saved;
        }

        @Override
        public PrimaryHistory decode(Properties saved) {
            return new PrimaryHistory(
                    PropertiesFile.required(saved, "primary"),
                    Set.copyOf(PropertiesFile.words(saved, "deposed")),
                    Long.parseLong(PropertiesFile.required(saved, "epoch")));
        }
    }
}

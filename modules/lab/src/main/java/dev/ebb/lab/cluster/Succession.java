package dev.ebb.lab.cluster;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/**
 * Which node became the primary last. Sentinels and users change roles behind the cluster's back, so a command looks
 * at the nodes before it acts, and before it silences one.
 *
 * @param deposed earlier primaries that may not know yet. Their claim to the role is no news.
 * @param epoch that of the Sentinels' latest election that has been taken in. They count from 0 when configured.
 */
record Succession(String primary, Set<String> deposed, long epoch) {
    static final Succession FIRST = of(ClusterProcess.nodeName(1));

    /** The primary that Sentinels chose. */
    record Election(String primary, long epoch) {}

    static Succession of(String primary) {
        return new Succession(primary, Set.of(), 0);
    }

    Succession passedTo(String heir, long newEpoch) {
        Set<String> earlier = new HashSet<>(deposed);
        earlier.add(primary);
        earlier.remove(heir);
        return new Succession(heir, earlier, newEpoch);
    }

    /** Notes that these nodes no longer take themselves for the primary. */
    Succession rejoinedBy(Set<String> replicas) {
        Set<String> remaining = new HashSet<>(deposed);
        remaining.removeAll(replicas);
        return new Succession(primary, remaining, epoch);
    }

    /**
     * Takes in what the Sentinels, and the nodes that answer, say.
     *
     * @param claimants the nodes that call themselves a primary
     * @param followed for each replica, the node that it follows
     */
    Succession seeing(List<String> claimants, Map<String, String> followed, Optional<Election> latest) {
        Optional<Election> news = latest.filter(election -> election.epoch > epoch);
        String heir = news.map(Election::primary)
                .or(() -> claimants.stream()
                        .filter(node -> !node.equals(primary) && !deposed.contains(node))
                        .findFirst())
                .orElse(followed.getOrDefault(primary, primary));
        Set<String> earlier = new HashSet<>(deposed);
        earlier.addAll(claimants);
        return new Succession(primary, earlier, epoch)
                .passedTo(heir, news.map(Election::epoch).orElse(epoch))
                .rejoinedBy(followed.keySet());
    }

    static final class Format implements PropertiesFile.Format<Succession> {
        @Override
        public Properties encode(Succession succession) {
            var saved = new Properties();
            saved.setProperty("primary", succession.primary);
            saved.setProperty("deposed", String.join(" ", succession.deposed));
            saved.setProperty("epoch", Long.toString(succession.epoch));
            return saved;
        }

        @Override
        public Succession decode(Properties saved) {
            return new Succession(
                    PropertiesFile.required(saved, "primary"),
                    Set.copyOf(PropertiesFile.words(saved, "deposed")),
                    Long.parseLong(PropertiesFile.required(saved, "epoch")));
        }
    }
}

package dev.ebb.lab.links;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What is wrong with the links between parties, in both directions.
 *
 * @param delays for each direction, so a round trip takes twice as long
 */
public record LinkFaults(Set<LinkEnds> cuts, Map<LinkEnds, Duration> delays) {
    public static final LinkFaults NONE = new LinkFaults(Set.of(), Map.of());

    public LinkFaults {
        cuts = Set.copyOf(cuts);
        delays = Map.copyOf(delays);
    }

    /** Every pair with one party from each side. */
    public static Set<LinkEnds> between(Collection<String> side, Collection<String> otherSide) {
        return side.stream()
                .flatMap(one ->
                        otherSide.stream().filter(other -> !other.equals(one)).map(other -> new LinkEnds(one, other)))
                .collect(Collectors.toSet());
    }

    public LinkFaults cutting(Set<LinkEnds> pairs) {
        Set<LinkEnds> all = new HashSet<>(cuts);
        all.addAll(pairs);
        return new LinkFaults(all, delays);
    }

    public LinkFaults delaying(Set<LinkEnds> pairs, Duration delay) {
        Map<LinkEnds, Duration> all = new HashMap<>(delays);
        pairs.forEach(pair -> all.put(pair, delay));
        all.values().removeIf(Duration::isZero);
        return new LinkFaults(cuts, all);
    }

    /** Neither cuts nor delays these. */
    public LinkFaults healing(Set<LinkEnds> pairs) {
        Set<LinkEnds> remaining = new HashSet<>(cuts);
        remaining.removeAll(pairs);
        return new LinkFaults(remaining, delays).delaying(pairs, Duration.ZERO);
    }
}

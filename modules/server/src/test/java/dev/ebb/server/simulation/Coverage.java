package dev.ebb.server.simulation;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a range of seeds has come across. Any thread may add to it. */
final class Coverage {
    private final Map<Sighting, Integer> seedsThatSaw = new EnumMap<>(Sighting.class);
    private final Set<String> declaredWrites = new TreeSet<>();
    private final Set<String> effectiveWrites = new TreeSet<>();

    synchronized void add(Simulation.Outcome outcome) {
        outcome.sightings().forEach(sighting -> seedsThatSaw.merge(sighting, 1, Integer::sum));
        declaredWrites.addAll(outcome.declaredWrites());
        effectiveWrites.addAll(outcome.effectiveWrites());
    }

    /** The sightings that no seed has made, and the write commands that have never changed any data. */
    synchronized List<String> gaps() {
        return Stream.concat(
                        Stream.of(Sighting.values())
                                .filter(sighting -> !seedsThatSaw.containsKey(sighting))
                                .map(Sighting::name),
                        declaredWrites.stream().filter(name -> !effectiveWrites.contains(name)))
                .toList();
    }

    @Override
    public synchronized String toString() {
        return seedsThatSaw.toString();
    }
}

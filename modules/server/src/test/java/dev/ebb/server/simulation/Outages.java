package dev.ebb.server.simulation;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** The spells in which one machine's disk or memory fails some of the calls that are made to it. */
final class Outages {
    enum Kind {
        WRITE(Sighting.WRITE_FAILED),
        SYNC(Sighting.SYNC_FAILED),
        /** Creating, renaming or deleting a file. */
        NAME(Sighting.NAME_CHANGE_FAILED),
        DATA_MEMORY(Sighting.DATA_ALLOCATION_FAILED),
        CHUNK_MEMORY(Sighting.CHUNK_ALLOCATION_FAILED);

        private final Sighting sighting;

        Kind(Sighting sighting) {
            this.sighting = sighting;
        }
    }

    /** Until it ends, one call in so many fails. */
    private record Spell(long endNanos, int oneIn) {}

    private final Map<Kind, Spell> spells = new EnumMap<>(Kind.class);
    private final Set<Kind> struck = EnumSet.noneOf(Kind.class);
    private final String machine;
    private final Timeline time;
    private final Set<Sighting> sightings;

    Outages(String machine, Timeline time, Set<Sighting> sightings) {
        this.machine = machine;
        this.time = time;
        this.sightings = sightings;
    }

    void begin(Kind kind) {
        Spell spell = new Spell(time.nanos() + time.upTo(3 * Timeline.SECOND), time.oneOf(1, 1, 2, 8));
        time.note(machine, () -> "OUTAGE of " + kind + ": " + spell);
        spells.put(kind, spell);
    }

    void endAll() {
        spells.clear();
    }

    /** Whether the call that is being made fails. */
    boolean strikes(Kind kind) {
        Spell spell = spells.get(kind);
        boolean strikes = spell != null && time.nanos() < spell.endNanos && time.oneIn(spell.oneIn);
        if (strikes) {
            time.note(machine, () -> "FAILS: " + kind);
            struck.add(kind);
            sightings.add(kind.sighting);
        }
        return strikes;
    }

    /** A new process has no excuse in what failed before it started. */
    void forgetStrikes() {
        struck.clear();
    }

    boolean haveStruck() {
        return !struck.isEmpty();
    }

    boolean haveStruckMemory() {
        return struck.contains(Kind.DATA_MEMORY) || struck.contains(Kind.CHUNK_MEMORY);
    }
}

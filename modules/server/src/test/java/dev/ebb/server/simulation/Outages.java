package dev.ebb.server.simulation;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** The spells in which one machine's disk or memory fails some of the calls that are made to it. */
public final class Outages {
    public enum Kind {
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
    private int oneInDuringCommands;
    private boolean struckRecently;

    public Outages(String machine, Timeline time, Set<Sighting> sightings) {
        this.machine = machine;
        this.time = time;
        this.sightings = sightings;
    }

    public void begin(Kind kind) {
        Spell spell = new Spell(time.nanos() + time.upTo(3 * Timeline.SECOND), time.oneOf(1, 1, 2, 8));
        time.note(machine, () -> "OUTAGE of " + kind + ": " + spell);
        spells.put(kind, spell);
    }

    /**
     * From now on some chunks are refused, but only to running commands. Those are the failures that strike in the
     * middle of a change, and they leave the server well enough to go on to use what it has written.
     */
    public void beginInCommands() {
        oneInDuringCommands = time.oneOf(2, 4, 8);
        time.note(machine, () -> "OUTAGE of chunks in commands: one in " + oneInDuringCommands);
    }

    boolean affectCommands() {
        return oneInDuringCommands > 0;
    }

    boolean strikesInCommand() {
        return record(Kind.CHUNK_MEMORY, affectCommands() && time.oneIn(oneInDuringCommands));
    }

    public void endAll() {
        oneInDuringCommands = 0;
        struckRecently = false;
        spells.clear();
    }

    /** Whether the call that is being made fails. */
    boolean strikes(Kind kind) {
        Spell spell = spells.get(kind);
        return record(kind, spell != null && time.nanos() < spell.endNanos && time.oneIn(spell.oneIn));
    }

    private boolean record(Kind kind, boolean strikes) {
        if (strikes) {
            time.note(machine, () -> "FAILS: " + kind);
            struck.add(kind);
            struckRecently = true;
            sightings.add(kind.sighting);
        }
        return strikes;
    }

    /** A new process has no excuse in what failed before it started. */
    public void forgetStrikes() {
        struck.clear();
    }

    /** Whether a call has failed since this was last asked. */
    boolean takeRecentStrike() {
        boolean recent = struckRecently;
        struckRecently = false;
        return recent;
    }

    public boolean haveStruck() {
        return !struck.isEmpty();
    }

    public boolean haveStruckMemory() {
        return struck.contains(Kind.DATA_MEMORY) || struck.contains(Kind.CHUNK_MEMORY);
    }
}

package dev.ebb.consensus.simulation;

import dev.ebb.server.simulation.LockContenders;
import dev.ebb.server.simulation.SimulatedProcess;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * Locks that one group serves, or that move between groups. They keep their promises through every failover.
 *
 * @param currentEra changes when a flush ends those promises
 * @param machines all that may serve the locks next, so each one's clock can end a lease
 */
public record GroupLockVenue(
        Object history, IntSupplier currentEra, Supplier<List<GroupMachine>> machines, SimulatedProcess server)
        implements LockContenders.Venue {
    /** The simulation of one group sends no flush, so it has only one era. */
    GroupLockVenue(SimulatedGroup group, SimulatedProcess server) {
        this(group, () -> 0, group::machines, server);
    }

    @Override
    public Object era() {
        return currentEra.getAsInt();
    }

    /** A member may store what never commits. */
    @Override
    public long storedToken() {
        return 0;
    }

    @Override
    public long slowestClockMs() {
        return clocks().getMin();
    }

    @Override
    public long fastestClockMs() {
        return clocks().getMax();
    }

    private LongSummaryStatistics clocks() {
        return machines.get().stream().mapToLong(GroupMachine::wallMs).summaryStatistics();
    }
}

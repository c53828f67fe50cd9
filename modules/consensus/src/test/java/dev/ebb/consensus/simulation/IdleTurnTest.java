package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ebb.server.simulation.SilentLog;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A member runs in every turn of the server's loop. What it allocates there stands for its cost, which is not timed. */
@ExtendWith(SilentLog.class)
class IdleTurnTest {
    private static final int TURNS = 101;

    /** Enough for a few wrappers, which the JIT compiler removes, and too little for a stream. */
    private static final long MAX_BYTES_PER_TURN = 128;

    private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    @AutoClose
    private final SimulatedGroup group = new SimulatedGroup(3);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMemberWithNothingToDoAllocatesNextToNothing(boolean leads) {
        GroupMachine leader = group.start();
        group.runFor(10 * TIMEOUT);
        GroupMachine machine = leads ? leader : group.allBut(leader).get(0);

        long turnBytes = bytesPerRun(machine.member()::run);

        // A turn reads Raft's status once, and the cost of that is the model's.
        assertThat(turnBytes - bytesPerRun(machine.process().raft()::status)).isLessThan(MAX_BYTES_PER_TURN);
    }

    /** The median leaves out the few turns in which some periodic work is due. */
    private long bytesPerRun(Runnable work) {
        long[] bytes = new long[TURNS];
        for (int i = 0; i < TURNS; i++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            work.run();
            bytes[i] = threads.getCurrentThreadAllocatedBytes() - before;
        }
        Arrays.sort(bytes);
        return bytes[TURNS / 2];
    }
}

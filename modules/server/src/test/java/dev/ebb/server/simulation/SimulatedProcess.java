package dev.ebb.server.simulation;

import dev.ebb.server.NodeCore;

/** A running server, as its sockets and workers see it. */
public interface SimulatedProcess {
    NodeCore core();

    /** Something happens to this process later, if it still lives, and a turn follows. Several can share one. */
    void after(long delayNanos, Runnable event);

    /** Returns the time at which a worker's new task is done. */
    long scheduleDiskTask(long notBeforeNanos, long slowestNanos);
}

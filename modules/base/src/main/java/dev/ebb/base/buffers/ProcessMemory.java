package dev.ebb.base.buffers;

/** How much memory this process may use. */
final class ProcessMemory {
    private ProcessMemory() {}

    /**
     * The launcher works it out from the machine, its cgroup and {@code ulimit}. A JVM that it did not start gives out
     * only as much direct memory as heap, unless it is told otherwise.
     */
    static long bytes() {
        return Long.getLong("ebb.memory", Runtime.getRuntime().maxMemory());
    }
}

package dev.ebb.base.bytes;

/** The JVM or the machine has no more memory to give. Allocation comes before change, so the data is still whole. */
public final class MemoryExhaustedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MemoryExhaustedException(String problem) {
        super(problem, null, false, false);
    }
}

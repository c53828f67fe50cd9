package dev.ebb.keyspace.memory;

/** Makes the machine seem to run out of memory. */
public final class Scarcity {
    private Scarcity() {}

    /** @param moreBytes how much the OS will still give */
    public static void impose(Memory memory, long moreBytes) {
        memory.regions().allow(moreBytes);
    }
}

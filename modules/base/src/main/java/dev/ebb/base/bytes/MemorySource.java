package dev.ebb.base.bytes;

/** Where memory outside the Java heap comes from. Tests supply one that fails. */
public interface MemorySource {
    MemorySource SYSTEM = bytes -> {
        try {
            return new OffHeap(bytes);
        } catch (OutOfMemoryError e) {
            throw new MemoryExhaustedException("cannot allocate " + bytes + " bytes");
        }
    };

    /** @throws MemoryExhaustedException if there is none */
    OffHeap take(int bytes);

    /** Takes memory for keys and values, which a source may refuse earlier than it would for a buffer. */
    default OffHeap takeForData(int bytes) {
        return take(bytes);
    }

    /** Takes back what it has handed out, which must not be used afterwards. */
    default void give(OffHeap buffer) {
        buffer.free();
    }
}

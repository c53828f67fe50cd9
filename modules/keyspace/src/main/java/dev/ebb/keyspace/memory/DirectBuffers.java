package dev.ebb.keyspace.memory;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import sun.misc.Unsafe;

/** Takes memory from the OS and gives it back at once, without waiting for a garbage collection that may never come. */
final class DirectBuffers {
    private static final Unsafe UNSAFE = findUnsafe();

    private DirectBuffers() {}

    static ByteBuffer allocate(int bytes) {
        try {
            return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
        } catch (OutOfMemoryError e) {
            throw new MemoryExhaustedException("cannot allocate " + bytes + " bytes");
        }
    }

    /** Any later access to the buffer can crash the JVM. */
    @SuppressWarnings("removal")
    static void free(ByteBuffer buffer) {
        UNSAFE.invokeCleaner(buffer);
    }

    private static Unsafe findUnsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the JVM lacks the jdk.unsupported module", e);
        }
    }
}

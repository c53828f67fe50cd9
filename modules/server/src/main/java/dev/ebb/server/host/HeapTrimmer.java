package dev.ebb.server.host;

import java.util.Timer;
import java.util.TimerTask;
import java.util.function.LongSupplier;

/**
 * Returns to the OS the heap that large requests have grown. Only a full collection shrinks the heap, and ordinary
 * traffic leaves too little garbage ever to cause one. An embedded server has no trimmer, as the JVM is not its own.
 */
public final class HeapTrimmer {
    /** Smaller growth is not worth the pause of a full collection. */
    private static final long MIN_GROWTH_BYTES = 64L << 20;

    private static final long PERIOD_MS = 2000;

    private final LongSupplier heapBytes;
    private final Runnable collection;
    private long restingBytes;
    private long lastBytes;

    HeapTrimmer(LongSupplier heapBytes, Runnable collection) {
        this.heapBytes = heapBytes;
        this.collection = collection;
        restingBytes = heapBytes.getAsLong();
    }

    public static void start() {
        HeapTrimmer trimmer = new HeapTrimmer(Runtime.getRuntime()::totalMemory, System::gc);
        TimerTask task = new TimerTask() {
            @Override
            public void run() {
                trimmer.look();
            }
        };
        new Timer("heap-trimmer", true).schedule(task, PERIOD_MS, PERIOD_MS);
    }

    /**
     * Collects if the heap has grown and has kept its size since the last look. The size that remains becomes the new
     * baseline, so memory that is really in use causes no further collections.
     */
    void look() {
        long bytes = heapBytes.getAsLong();
        if (bytes == lastBytes && bytes - restingBytes >= MIN_GROWTH_BYTES) {
            collection.run();
            restingBytes = heapBytes.getAsLong();
        }
        restingBytes = Math.min(restingBytes, bytes);
        lastBytes = bytes;
    }
}

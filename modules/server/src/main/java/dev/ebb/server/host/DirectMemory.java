package dev.ebb.server.host;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import io.netty.util.internal.PlatformDependent;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/**
 * The direct memory of a process that the server has to itself. The data may not take the last of it: a save and a reply
 * need buffers, and the JVM stalls for half a second before each allocation that it refuses.
 */
public final class DirectMemory implements MemorySource {
    /** Enough for a snapshot's full queue and for the clients beside it. */
    private static final long USUAL_HEADROOM_BYTES = 32 << 20;

    private static final int MAX_HEADROOM_SHARE = 8;

    private final long limitBytes = PlatformDependent.maxDirectMemory();
    private final long headroomBytes = Math.min(USUAL_HEADROOM_BYTES, limitBytes / MAX_HEADROOM_SHARE);

    /**
     * All memory that was ever taken, which is an upper bound on what is in use. While it is far from the limit, the
     * JVM need not be asked for the true figure.
     */
    private long everTakenBytes;

    private @Nullable BufferPoolMXBean account;

    @Override
    public OffHeap take(int bytes) {
        everTakenBytes += bytes;
        return SYSTEM.take(bytes);
    }

    @Override
    public OffHeap takeForData(int bytes) {
        boolean mayBeNearLimit = everTakenBytes + bytes > limitBytes / 2;
        if (mayBeNearLimit && usedBytes() + bytes > limitBytes - headroomBytes) {
            throw new MemoryExhaustedException("cannot allocate " + bytes + " bytes");
        }
        return take(bytes);
    }

    /** The JDK's management classes are slow to load, so a start does without them. */
    private long usedBytes() {
        if (account == null) {
            account = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                    .filter(pool -> pool.getName().equals("direct"))
                    .findFirst()
                    .orElseThrow();
        }
        return account.getTotalCapacity();
    }
}

package dev.ebb.replication.history;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import java.util.function.LongSupplier;

/**
 * The newest bytes of the stream. They let a replica that reconnects catch up, and they are every replica's output
 * buffer too: a replica is only an offset into them, so ten replicas cost the memory of the slowest.
 *
 * <p>It reaches back as far as its capacity or the slowest replica, whichever is further, for as long as memory allows.
 * Appending never fails. When there is no memory for new bytes, the oldest make way, and a replica that still needed
 * them finds that the backlog no longer {@link #reaches} it. So a shortage costs the slowest replica a full sync, and
 * costs the primary nothing.
 *
 * <p>Invariant: it holds exactly the bytes in {@code [start, end)}, and only {@link #restartAt} moves either back.
 */
public final class Backlog {
    /** It takes at most half of what all buffers may hold, so that a stalled replica cannot crowd out the clients. */
    private static final int ACCOUNT_SHARE = 2;

    /** In a shortage, it gives up at least a sixteenth of its bytes before it tries again. */
    private static final int SHED_SHARE = 16;

    private final ChunkPool pool;
    private final ByteChain bytes;
    private final LongSupplier capacityBytes;
    private long start;
    private long end;
    private long retainedFrom = Long.MAX_VALUE;

    Backlog(ChunkPool pool, LongSupplier capacityBytes) {
        this.pool = pool;
        this.capacityBytes = capacityBytes;
        bytes = new ByteChain(pool, Purpose.REPLICATION);
    }

    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    /** Whether a reader can go on from this offset. */
    public boolean reaches(long offset) {
        return offset >= start && offset <= end;
    }

    public long memoryBytes() {
        return bytes.heldBytes();
    }

    /** Adds to the stream. Of a value that is larger than what anyone needs, only the end is copied. */
    public void append(Slice added) {
        end += added.length();
        trim();
        while (!tryToStore(added)) {
            long shed = Math.min(bytes.size(), Math.max(bytes.size() / SHED_SHARE, added.length()));
            discardBefore(bytes.isEmpty() ? end : start + shed);
        }
        if (bytes.size() != end - start) {
            throw new IllegalStateException(
                    "the backlog holds " + bytes.size() + " bytes for the offsets " + start + " to " + end);
        }
    }

    /** Counts bytes of the stream that could not be kept. No reader can go on from before their end. */
    public void skip(long count) {
        end += count;
        discardBefore(end);
    }

    /** Points the view at some bytes from this offset on. They are good until the backlog next changes. */
    public Slice read(long offset, long maxBytes, Slice view) {
        return bytes.piece(offset - start, maxBytes, view);
    }

    /** Keeps all from this offset on, whatever the capacity. The caller bounds how far behind that may fall. */
    public void retainFrom(long offset) {
        retainedFrom = offset;
        trim();
    }

    /** Gives up all bytes and their memory. */
    void restartAt(long offset) {
        bytes.clear();
        start = offset;
        end = offset;
    }

    /** Stores those of the stream's last bytes that are still wanted, and returns false if there is no memory. */
    private boolean tryToStore(Slice last) {
        int wanted = (int) (end - start - bytes.size());
        try {
            bytes.append(last.part(last.length() - wanted, wanted));
            return true;
        } catch (MemoryExhaustedException e) {
            return false;
        }
    }

    private void trim() {
        long wantedFrom = Math.min(retainedFrom, end - capacityBytes.getAsLong());
        discardBefore(Math.max(wantedFrom, end - pool.limitBytes() / ACCOUNT_SHARE));
    }

    private void discardBefore(long offset) {
        if (offset > start) {
            bytes.removeFirst(Math.min(offset - start, bytes.size()));
            start = offset;
        }
    }
}

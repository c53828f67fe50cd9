package dev.ebb.keyspace;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What this server may do about a key past its deadline. Only a primary decides that a key is gone. */
public final class ExpiryPermissions {
    enum ExpiredReads {
        SERVE,
        HIDE
    }

    /** A prompt primary's DEL arrives well within this time. */
    private static final long STALE_AFTER_MS = 1000;

    private final Directive<ExpiredReads> replicaReads;
    private @Nullable LongConsumer staleReadListener;
    private boolean replica;
    private boolean promoted;
    private boolean writesPaused;
    private boolean applying;
    private boolean loading;
    private boolean writing;

    ExpiryPermissions(Directives directives) {
        replicaReads = directives.choice(
                "replica-expired-reads",
                ExpiredReads.SERVE,
                "How a replica reads a key that is past its deadline, until the primary's DEL arrives: `serve` returns"
                        + " it with a TTL of 0, `hide` answers as if it were gone. Neither deletes it.");
    }

    public void setReplica(boolean isReplica) {
        promoted = !isReplica && (promoted || replica);
        replica = isReplica;
    }

    /** True once after this server has gone from a replica to a primary. */
    public boolean takePromotion() {
        boolean taken = promoted;
        promoted = false;
        return taken;
    }

    public boolean isReplica() {
        return replica;
    }

    /** While writes are paused the data must stay as it is, so expired keys are only hidden. */
    public void setWritesPaused(boolean paused) {
        writesPaused = paused;
    }

    public boolean areWritesPaused() {
        return writesPaused;
    }

    /** Set while a stream is being replayed, from a file or from a primary: every key then counts as alive. */
    public void setApplying(boolean isApplying) {
        applying = isApplying;
    }

    /** Set for the whole of a load, between its slices too: what is still to come may need any key. */
    public void setLoading(boolean isLoading) {
        loading = isLoading;
    }

    public boolean isLoading() {
        return loading;
    }

    public boolean isApplying() {
        return applying;
    }

    /** Set for the scope of a write command. */
    void setWriting(boolean isWriting) {
        writing = isWriting;
    }

    /**
     * Whether keys may be expired and evicted now. During a pause only a running write may delete, as happens when a
     * transaction starts a pause and then goes on writing.
     */
    public boolean mayDelete() {
        return !replica && (!writesPaused || writing) && !applying && !loading;
    }

    /** Whether a replica may now expire what its own clients have given a deadline. */
    public boolean mayDeleteLocal() {
        return replica && (!writesPaused || writing) && !applying && !loading;
    }

    /**
     * Whether whatever counts as gone has to be deleted as well. That holds for a write, because a replay of it hides
     * nothing, and so has the same outcome only if the deletion comes first.
     */
    public boolean mustDeleteHidden() {
        return writing && hidesExpired();
    }

    /** Whether a read may cache a result in its key, as PFCOUNT does. It may wherever a write could run. */
    public boolean mayChange() {
        return applying || mayDelete();
    }

    /** The listener is told, once, when this replica serves data over a second past its deadline, and by how many milliseconds. */
    public void onFirstStaleRead(LongConsumer listener) {
        staleReadListener = listener;
    }

    /** Hears that a look-up has found a key, a field or a member that is so far past its deadline, and left it there. */
    void noteOverdue(long overdueMs) {
        LongConsumer listener = staleReadListener;
        if (listener != null && overdueMs > STALE_AFTER_MS && !applying && !loading && !hidesExpired()) {
            staleReadListener = null;
            listener.accept(overdueMs);
        }
    }

    /** Whether an expired key that is still stored counts as gone. */
    public boolean hidesExpired() {
        return !applying && (!replica || replicaReads.get() == ExpiredReads.HIDE);
    }
}

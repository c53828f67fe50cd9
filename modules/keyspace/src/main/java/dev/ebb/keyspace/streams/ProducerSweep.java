package dev.ebb.keyspace.streams;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.store.Table;
import org.agrona.collections.LongArrayList;

/**
 * Frees the idempotent ids whose window has passed. A stream in use does that as ids arrive, so this is for the streams
 * that have fallen silent. No reply waits for it, which is why a slow scan of the databases that hold such streams is
 * enough, and the keyspace needs no index of them.
 *
 * <p>Like expiry, it runs only on a primary. When it frees a stream's last id, it puts an XCFGSET in the effect stream,
 * which frees the ids on every copy. So all copies stop holding the {@link Extension} at the same offset.
 */
public final class ProducerSweep implements Chore {
    private static final long PERIOD_NANOS = 100 * Clock.NANOS_PER_MILLI;
    private static final long SLICE_NANOS = Clock.NANOS_PER_MILLI;
    private static final int KEYS_PER_STEP = 64;
    private static final int IDS_PER_STEP = 256;

    /** Room for a SELECT, and for an XCFGSET less its key. */
    private static final long EFFECT_FRAME_BYTES = 256;

    private final Keyspace keyspace;
    private final Entry entry;
    private final LongArrayList found = new LongArrayList();
    private long nextNanos;
    private boolean isNeeded;
    private int databaseIndex;
    private long cursor;

    public ProducerSweep(Keyspace keyspace) {
        this.keyspace = keyspace;
        entry = keyspace.newEntry();
        nextNanos = keyspace.clock().nanos();
    }

    @Override
    public long run() {
        long nowNanos = keyspace.clock().nanos();
        if (nowNanos - nextNanos >= 0) {
            nextNanos = nowNanos + PERIOD_NANOS;
            isNeeded = keyspace.extensions().isHeld(Extension.IDEMPOTENT_STREAMS);
            if (isNeeded && keyspace.rules().mayDelete() && !keyspace.isGuarded()) {
                try {
                    sweep(keyspace.clock().budget(SLICE_NANOS));
                } catch (MemoryExhaustedException e) {
                    // There was no room for an effect, so its stream still has its ids. The next period tries again.
                }
            }
        }
        return isNeeded ? nextNanos - nowNanos : IDLE;
    }

    private void sweep(Budget slice) {
        for (Database database : keyspace.databases()) {
            if (database.index() >= databaseIndex && database.table().holds(Extension.IDEMPOTENT_STREAMS)) {
                cursor = database.index() == databaseIndex ? cursor : 0;
                databaseIndex = database.index();
                if (!sweep(database, slice)) {
                    return;
                }
                databaseIndex++;
            }
        }
        databaseIndex = 0;
        cursor = 0;
    }

    /** Returns whether it reached the database's end. */
    private boolean sweep(Database database, Budget slice) {
        Table table = database.table();
        long nowMs = keyspace.clock().liveMs();
        do {
            found.clear();
            long next = table.scan(cursor, KEYS_PER_STEP, found::addLong);
            for (int i = 0; i < found.size(); i++) {
                if (entry.bind(table, found.getLong(i)).record().holds(Extension.IDEMPOTENT_STREAMS)
                        && !keyspace.slots().isFrozen(entry.record().key())
                        && entry.value() instanceof StreamValue stream) {
                    while (forgetSome(database, stream, nowMs)) {
                        if (slice.isSpent()) {
                            return false;
                        }
                    }
                }
            }
            cursor = next;
        } while (cursor != 0 && !slice.isSpent());
        return cursor == 0;
    }

    /** Returns whether it freed any id. */
    private boolean forgetSome(Database database, StreamValue stream, long nowMs) {
        Producers producers = stream.producers();
        EffectStream effects = keyspace.effects();
        effects.reserve(EFFECT_FRAME_BYTES + stream.key().length());
        boolean hasFreed = producers.forgetPassed(nowMs, IDS_PER_STEP) > 0;
        if (hasFreed && producers.idCount() == 0) {
            effects.beginUnit();
            try {
                producers
                        .window()
                        .addTo(effects.add(database.index()).word("XCFGSET").word(stream.key()));
            } finally {
                effects.endUnit();
            }
        }
        return hasFreed;
    }
}

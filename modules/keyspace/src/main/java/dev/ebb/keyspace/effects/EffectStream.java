package dev.ebb.keyspace.effects;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects the effects of a turn, as deterministic commands with absolute deadlines.
 *
 * <p>Effects come in <em>units</em>: a command, a transaction, a script, or one expiry. A unit of several effects is
 * wrapped in MULTI and EXEC, and consumers only ever get whole units. The log (the AOF) and the feed (the replication
 * backlog) take the same bytes, but for messages that change no data, which only the feed gets.
 */
public final class EffectStream {
    private static final Slice MULTI = Slice.of("*1\r\n$5\r\nMULTI\r\n");
    private static final Slice EXEC = Slice.of("*1\r\n$4\r\nEXEC\r\n");
    private static final int NO_DATABASE = -1;
    private static final int MAX_SELECT_BYTES = 64;

    private final ChunkPool pool;
    private final ByteChain bytes;
    private final RespWriter writer;
    private final Effect effect;
    private final Splices splices = new Splices();
    private final Slice piece = new Slice();

    private @Nullable EffectSink log;
    private @Nullable EffectSink feed;
    private @Nullable EffectSink tap;
    private int selected = NO_DATABASE;
    private int selectedAtOffset;
    private int nesting;
    private boolean replayed;
    private boolean takesEveryChange;
    private int unitEffects;
    private long offset;
    private long promisedBytes;

    // A place in the stream counts all bytes that were ever put in the chain, so it stays valid when the chain is
    // drained.
    private long drainedBytes;
    private long completeBytes;
    private long unitStart;

    private int drainedSplices;
    private int completeSplices;

    /** What splices add to the open unit. */
    private long splicedBytes;

    public EffectStream(ChunkPool pool) {
        this.pool = pool;
        bytes = new ByteChain(pool, Purpose.EFFECTS);
        writer = new RespWriter(bytes);
        effect = new Effect(writer, this::abandonLastEffect);
    }

    /** Sets or removes the consumer of changes, from the next unit on. */
    public void attachLog(@Nullable EffectSink sink) {
        cut();
        log = sink;
    }

    /** Sets or removes the consumer of changes and messages, from the next unit on. */
    public void attachFeed(@Nullable EffectSink sink) {
        cut();
        feed = sink;
    }

    /**
     * Sets or removes a further consumer of changes, such as a shard's export, from the next unit on. It gets them only
     * while a log or a feed is attached.
     */
    public void attachTap(@Nullable EffectSink sink) {
        cut();
        tap = sink;
    }

    /**
     * Forbids scripts to turn their effects off from now on. It is for a stream that is the only record of the data, as
     * a Raft log is.
     */
    public void requireEveryChange() {
        takesEveryChange = true;
    }

    public boolean takesEveryChange() {
        return takesEveryChange;
    }

    public boolean hasFeed() {
        return feed != null;
    }

    public boolean hasConsumer() {
        return log != null || feed != null;
    }

    /** How many bytes of whole units this server has encoded since it started. The feed gets every one of them. */
    public long offset() {
        return offset;
    }

    /** The database that the stream has selected at {@link #offset()}. */
    public int database() {
        return selectedAtOffset;
    }

    /** Units nest, and the outermost counts. */
    public void beginUnit() {
        nesting++;
    }

    /** Begins a unit that repeats changes made elsewhere. It is too late to refuse them, so the limit of buffers is lifted. */
    public void beginReplayedUnit() {
        beginUnit();
        replayed = true;
    }

    public void endUnit() {
        closeEffect();
        if (--nesting > 0) {
            return;
        }
        promisedBytes = 0;
        replayed = false;
        if (end() == completeBytes) {
            return;
        }
        if (unitEffects > 1) {
            wrapUnit();
        }
        unitEffects = 0;
        offset += end() - completeBytes + splicedBytes;
        splicedBytes = 0;
        completeBytes = end();
        completeSplices = splices.size();
        selectedAtOffset = Math.max(0, selected);
    }

    /** How many effects the open unit has so far. */
    public int unitEffects() {
        return unitEffects;
    }

    public boolean isInUnit() {
        return nesting > 0;
    }

    /** Whether the open unit has effects. No consumer has seen them, and the offset does not count them yet. */
    public boolean hasUnfinishedEffects() {
        return unitEffects > 0;
    }

    /** Starts an effect inside a unit; its words follow. */
    public Effect add(int database) {
        if (hasConsumer()) {
            beginEffect(database, Effect.HEADER_BYTES);
            effect.open();
        }
        return effect;
    }

    /**
     * Makes room for an effect, before its change is made.
     *
     * @throws MemoryExhaustedException if there is none, or the effects of this turn would pass the limit of buffers
     */
    public void reserve(long count) {
        closeEffect();
        long needed = promisedBytes + count;
        if (hasConsumer() && needed > bytes.room()) {
            if (!replayed && !pool.allows(bytes.heldBytes(), needed - bytes.room())) {
                throw new MemoryExhaustedException("the writes of one turn would pass maxmemory-buffers");
            }
            bytes.reserve(needed);
        }
    }

    /**
     * Makes room for the effect of a command that is about to run, and keeps it until the next promise. Whatever else is
     * reserved meanwhile, such as the DEL of an expired key that the command meets, comes on top.
     */
    public void promise(long count) {
        promisedBytes = 0;
        reserve(count);
        promisedBytes = count;
    }

    /** Adds room for one more effect of the running command to its promise. */
    public void promiseMore(long count) {
        reserve(count);
        promisedBytes += count;
    }

    /** Takes back the effect that was begun since {@link #reserve}, if any, which may lack words. */
    public void abandonLastEffect() {
        if (effect.isOpen()) {
            effect.abandon();
            unitEffects--;
        }
    }

    /** Starts an effect that goes nowhere. */
    public Effect ignore() {
        closeEffect();
        return effect;
    }

    /** Adds a request as it is, inside a unit. */
    public void add(int database, Request request) {
        if (hasConsumer()) {
            beginEffect(database, request.maxEncodedBytes());
            request.writeTo(writer);
        }
    }

    /**
     * Adds a request that changes no data, such as PING or PUBLISH, for the feed alone.
     *
     * @throws MemoryExhaustedException with nothing added
     */
    public void addMessage(Request request) {
        if (feed != null) {
            beginUnit();
            try {
                beginEffect(selected, request.maxEncodedBytes());
                splices.add(end(), Splices.MESSAGE_START);
                request.writeTo(writer);
                splices.add(end(), Splices.MESSAGE_END);
            } finally {
                endUnit();
            }
        }
    }

    /** Hands all whole units to the log and the feed. Their memory is given back piece by piece. */
    public void drain() {
        for (; drainedSplices < completeSplices; drainedSplices++) {
            long note = splices.note(drainedSplices);
            drainTo(splices.place(drainedSplices), note == Splices.MESSAGE_END);
            if (note == Splices.MULTI || note == Splices.EXEC) {
                handOver(note == Splices.MULTI ? MULTI : EXEC, false);
            } else if (note > 0) {
                handOver(Slice.of(note), false);
            }
        }
        drainTo(completeBytes, false);
        if (!isInUnit()) {
            // A write that was refused may have left room reserved.
            bytes.clear();
            splices.clear();
            drainedSplices = 0;
            completeSplices = 0;
        }
    }

    /** Drains, and makes what follows readable on its own: it will name its database afresh. */
    public void cut() {
        drain();
        selected = NO_DATABASE;
    }

    private void drainTo(long place, boolean isMessage) {
        while (drainedBytes < place) {
            int length = bytes.piece(0, place - drainedBytes, piece).length();
            handOver(piece, isMessage);
            bytes.removeFirst(length);
            effect.shift(length);
            drainedBytes += length;
        }
    }

    private void handOver(Slice part, boolean isMessage) {
        if (log != null && !isMessage) {
            log.accept(part);
        }
        if (feed != null) {
            feed.accept(part);
        }
        if (tap != null && !isMessage) {
            tap.accept(part);
        }
    }

    /** Once this has returned, so many bytes can be written without fail. */
    private void beginEffect(int database, long count) {
        if (nesting == 0) {
            throw new IllegalStateException("an effect outside a unit");
        }
        closeEffect();
        bytes.reserve(database == selected ? count : count + MAX_SELECT_BYTES);
        if (database != selected) {
            selected = database;
            writer.strings(List.of("SELECT", Integer.toString(database)));
        }
        if (unitEffects++ == 0) {
            unitStart = end();
        }
    }

    private void closeEffect() {
        if (effect.isOpen()) {
            splicedBytes += effect.close(splices, drainedBytes);
        }
    }

    private void wrapUnit() {
        splices.insert(completeSplices, unitStart, Splices.MULTI);
        splices.add(end(), Splices.EXEC);
        splicedBytes += MULTI.length() + EXEC.length();
    }

    private long end() {
        return drainedBytes + bytes.size();
    }
}

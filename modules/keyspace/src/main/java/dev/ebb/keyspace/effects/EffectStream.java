package dev.ebb.keyspace.effects;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.util.List;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Collects the effects of a turn, as deterministic commands with absolute deadlines.
 *
 * <p>Effects come in <em>units</em>: a command, a transaction, a script, or one expiry. A unit of several effects is
 * wrapped in MULTI and EXEC, and consumers only ever get whole units. The log (the AOF) and the feed (the replication
 * backlog) take the same bytes, but for messages that change no data, which only the feed gets.
 */
public final class EffectStream {
    private static final byte[] MULTI = "*1\r\n$5\r\nMULTI\r\n".getBytes(US_ASCII);
    private static final byte[] EXEC = "*1\r\n$4\r\nEXEC\r\n".getBytes(US_ASCII);
    private static final int NO_DATABASE = -1;

    /** The log and the feed each copy a turn's effects, on the same heap. */
    private static final long MAX_PENDING_BYTES = Runtime.getRuntime().maxMemory() / 10;

    private final RespWriter bytes = new RespWriter();
    private final Effect effect = new Effect(bytes);

    /** The starts and ends of messages, which the log skips. */
    private final IntArrayList messageBounds = new IntArrayList();

    private @Nullable EffectSink log;
    private @Nullable EffectSink feed;
    private int selected = NO_DATABASE;
    private int selectedAtPosition;
    private int nesting;
    private int unitStart;
    private int unitEffects;
    private int drainedBytes;
    private int completeBytes;
    private long position;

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

    public boolean hasFeed() {
        return feed != null;
    }

    public boolean hasConsumer() {
        return log != null || feed != null;
    }

    /** How many bytes of whole units this server has encoded since it started. The feed gets every one of them. */
    public long position() {
        return position;
    }

    /** The database that the stream has selected at {@link #position()}. */
    public int database() {
        return selectedAtPosition;
    }

    /** Units nest, and the outermost counts. */
    public void beginUnit() {
        nesting++;
    }

    public void endUnit() {
        effect.close();
        if (--nesting > 0 || unitEffects == 0) {
            return;
        }
        if (unitEffects > 1) {
            wrapUnit();
        }
        unitEffects = 0;
        position += bytes.size() - completeBytes;
        completeBytes = bytes.size();
        selectedAtPosition = Math.max(0, selected);
    }

    public boolean isInUnit() {
        return nesting > 0;
    }

    /** Whether the open unit has effects. No consumer has seen them, and the position does not count them yet. */
    public boolean hasUnfinishedEffects() {
        return unitEffects > 0;
    }

    /** Starts an effect inside a unit; its words follow. */
    public Effect add(int database) {
        if (hasConsumer()) {
            beginEffect(database);
            effect.open();
        }
        return effect;
    }

    /**
     * Makes room for an effect, before its change is made.
     *
     * @throws OutOfMemoryError if there is none
     */
    public void reserve(long count) {
        effect.close();
        if (hasConsumer()) {
            if (bytes.size() + count > MAX_PENDING_BYTES) {
                throw new OutOfMemoryError("the writes of one turn would pass " + MAX_PENDING_BYTES + " bytes");
            }
            bytes.reserve(count);
        }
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
        effect.close();
        return effect;
    }

    /** Adds a request as it is, inside a unit. */
    public void add(int database, Request request) {
        if (hasConsumer()) {
            beginEffect(database);
            request.writeTo(bytes);
        }
    }

    /** Adds a request that changes no data, such as PING or PUBLISH, for the feed alone. */
    public void addMessage(Request request) {
        if (feed != null) {
            beginUnit();
            beginEffect(selected);
            messageBounds.addInt(bytes.size());
            request.writeTo(bytes);
            messageBounds.addInt(bytes.size());
            endUnit();
        }
    }

    /** Hands all whole units to the log, and then to the feed. */
    public void drain() {
        if (completeBytes == drainedBytes) {
            return;
        }
        int from = drainedBytes;
        int to = completeBytes;
        drainedBytes = to;
        drainToLog(from, to);
        if (feed != null) {
            feed.accept(bytes.array(), from, to - from);
        }
        if (drainedBytes == bytes.size()) {
            bytes.clear();
            messageBounds.clear();
            drainedBytes = 0;
            completeBytes = 0;
        }
    }

    /** Drains, and makes what follows readable on its own: it will name its database afresh. */
    public void cut() {
        drain();
        selected = NO_DATABASE;
    }

    private void drainToLog(int from, int to) {
        int next = from;
        for (int i = 0; i < messageBounds.size(); i += 2) {
            if (messageBounds.getInt(i) >= from && messageBounds.getInt(i) < to) {
                toLog(next, messageBounds.getInt(i));
                next = messageBounds.getInt(i + 1);
            }
        }
        toLog(next, to);
    }

    private void toLog(int from, int to) {
        if (log != null && to > from) {
            log.accept(bytes.array(), from, to - from);
        }
    }

    private void beginEffect(int database) {
        if (nesting == 0) {
            throw new IllegalStateException("an effect outside a unit");
        }
        effect.close();
        if (database != selected) {
            selected = database;
            bytes.strings(List.of("SELECT", Integer.toString(database)));
        }
        if (unitEffects++ == 0) {
            unitStart = bytes.size();
        }
    }

    private void wrapUnit() {
        bytes.insert(unitStart, MULTI);
        bytes.append(EXEC);
        for (int i = messageBounds.size() - 2; i >= 0 && messageBounds.getInt(i) >= unitStart; i -= 2) {
            messageBounds.setInt(i, messageBounds.getInt(i) + MULTI.length);
            messageBounds.setInt(i + 1, messageBounds.getInt(i + 1) + MULTI.length);
        }
    }
}

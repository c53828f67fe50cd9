package dev.ebb.replication.history;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.stats.Report;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.replication.setup.LocalLog;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The id and the offset of the stream that has produced this server's data. A server either <em>leads</em> the stream,
 * which then consists of its own effects, or takes the stream from a primary.
 *
 * <p>Invariant: two servers at the same id and offset hold the same data. So a server takes a new id when it starts to
 * lead, and when it stops counting the stream's bytes. It remembers the position at which it left the old id as the
 * <em>fork</em>, and a replica that has not passed the fork can still resume. The one exception to the invariant is a
 * replica with {@link SkippedCommands}, so nobody may resume from it once it leads.
 */
public final class ReplicationHistory {
    private static final int ID_BYTES = 20;
    private static final StreamPosition NO_FORK = new StreamPosition("0".repeat(2 * ID_BYTES), -2);

    private final DataOrigin origin;
    private final SkippedCommands skippedCommands;
    private final EffectStream effects;
    private final RandomGenerator random;
    private final LongSupplier capacityBytes;
    private final Backlog backlog;

    /**
     * For each extension that has been used, the offset of its last use. From there on, neither the stream nor the data
     * has it.
     */
    private final Map<Extension, Long> extendedUntil = new EnumMap<>(Extension.class);

    private String id;
    private StreamPosition fork = NO_FORK;
    private boolean recorded;
    private boolean leading;
    /** While leading, what to add to an offset in the effect stream to get the replication offset. */
    private long offsetShift;

    private long leadingSinceOffset;
    private long lastCheckedOffset;

    public ReplicationHistory(
            EffectStream effects, ChunkPool buffers, LocalLog log, RandomGenerator random, LongSupplier capacityBytes) {
        origin = new DataOrigin(log);
        skippedCommands = new SkippedCommands(log);
        this.effects = effects;
        this.random = random;
        this.capacityBytes = capacityBytes;
        backlog = new Backlog(buffers, capacityBytes);
        id = newId();
    }

    public String id() {
        return id;
    }

    public long offset() {
        return leading ? offsetOf(effects.offset()) : backlog.end();
    }

    /** Translates an offset in this server's effect stream. Effects from before it began to lead count as ending there. */
    public long offsetOf(long effectOffset) {
        return Math.max(leadingSinceOffset, effectOffset + offsetShift);
    }

    public StreamPosition position() {
        return new StreamPosition(id, offset());
    }

    /** Whether the stream is being counted and kept. If not, the position says nothing about the data. */
    public boolean isRecorded() {
        return recorded;
    }

    /** Whether the stream is this server's own effects. */
    public boolean isLeading() {
        return leading;
    }

    public DataOrigin origin() {
        return origin;
    }

    public SkippedCommands skippedCommands() {
        return skippedCommands;
    }

    /** Takes what a snapshot's header says about its data, other than the position. */
    public void readFrom(Map<String, String> header) {
        origin.readFrom(header);
        skippedCommands.readFrom(header);
    }

    public void writeTo(Map<String, String> header) {
        origin.writeTo(header);
        skippedCommands.writeTo(header);
    }

    /** Notes that this server has started with no data. */
    public void startEmpty() {
        origin.adopt(newId());
    }

    public Backlog backlog() {
        return backlog;
    }

    /** Why a replica at this position cannot go on from the backlog, or null if it can. */
    public @Nullable String obstacleFor(StreamPosition wanted) {
        if (!recorded || !(wanted.id().equals(id) || wanted.id().equals(fork.id()))) {
            return "its history is not this server's";
        }
        if (!wanted.id().equals(id) && wanted.offset() > fork.offset()) {
            return "it is at " + wanted.offset() + " in a history that this server left at " + fork.offset();
        }
        if (!backlog.reaches(wanted.offset())) {
            return "it is at " + wanted.offset() + " and the backlog holds " + backlog.start() + " to " + backlog.end();
        }
        return null;
    }

    /** Notes that only a copy that can hold the extension may be sent the stream up to here. */
    public void markExtended(Extension extension) {
        extendedUntil.put(extension, offset());
    }

    /** The extensions that a copy needs in order to follow the stream from this offset on. */
    public Set<Extension> extensionsAfter(long offset) {
        return Extension.matching(extension -> offset < extendedUntil.getOrDefault(extension, Long.MIN_VALUE));
    }

    /** Records this server's own effects from now on. */
    public void lead() {
        effects.attachFeed(backlog::append);
        offsetShift = backlog.end() - effects.offset();
        leadingSinceOffset = backlog.end();
        leading = true;
        recorded = true;
    }

    /** Stops recording this server's own effects. It must not be called inside a unit, whose effects would go uncounted. */
    public void stopLeading() {
        effects.attachFeed(null);
        leading = false;
    }

    /**
     * Starts a new history at the current offset, as a promoted replica does: it takes a new id, and records its own
     * effects.
     */
    public void branch() {
        rename(newId());
        lead();
    }

    /** Changes the id at the current offset, which becomes the fork. */
    public void rename(String newId) {
        fork = position();
        id = newId;
    }

    /** The data is now that of a snapshot taken at this position. */
    public void adopt(StreamPosition position) {
        stopLeading();
        id = position.id();
        fork = NO_FORK;
        backlog.restartAt(position.offset());
        extendedUntil.clear();
        lastCheckedOffset = position.offset();
        recorded = true;
    }

    /** Drops the backlog and takes a new id, so that the next sync in either direction is a full one. */
    public void forget() {
        adopt(new StreamPosition(newId(), offset()));
        recorded = false;
    }

    /**
     * Checks, once a turn, that the backlog gets exactly the bytes that the offset counts. It may lack those of the
     * current turn, which are drained into it before the next.
     */
    public void checkOffsets() {
        if (backlog.end() < lastCheckedOffset || backlog.end() > offset()) {
            throw new IllegalStateException("the backlog ends at " + backlog.end() + ", while the offset has gone from "
                    + lastCheckedOffset + " to " + offset());
        }
        lastCheckedOffset = offset();
    }

    public void report(Report report) {
        report.field("master_replid", id)
                .field("master_replid2", fork.id())
                .field("master_repl_offset", offset())
                .field("second_repl_offset", fork.offset() + 1)
                .flag("repl_backlog_active", recorded)
                .field("repl_backlog_size", capacityBytes.getAsLong())
                .field("repl_backlog_first_byte_offset", recorded ? backlog.start() + 1 : 0)
                .field("repl_backlog_histlen", offset() - backlog.start())
                .field(
                        "repl_backlog_extensions",
                        extensionsAfter(backlog.start()).stream()
                                .map(Extension::token)
                                .collect(Collectors.joining(",")));
    }

    private String newId() {
        byte[] bytes = new byte[ID_BYTES];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}

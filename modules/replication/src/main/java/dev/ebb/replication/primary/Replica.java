package dev.ebb.replication.primary;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.replication.history.Backlog;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.link.ExtensionWords;
import dev.ebb.replication.link.ReplicaLink;
import dev.ebb.resp.Request;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica as its primary sees it: a link, and an offset into the backlog. */
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final long KEEP_ALIVE_MS = 1000;

    private static final long NEVER = Long.MAX_VALUE;

    /** A replica only ever moves down this list. One that resumes goes straight from the first to ONLINE. */
    private enum State {
        /** It has asked for the stream, and no snapshot has begun for it. */
        QUEUED,
        AWAITING_SNAPSHOT,
        RECEIVING_SNAPSHOT,
        ONLINE,
        /** It wanted the snapshot alone, whose last bytes are leaving. */
        SERVED,
        GONE
    }

    private final ReplicaLink link;
    private final ReplicaCapabilities capabilities;
    private final boolean speaksPsync;
    private final Backlog backlog;
    private final Clock clock;
    private final Counter sentBytes;
    private final Slice piece = new Slice();
    private final Lag lag = new Lag();
    private State state = State.QUEUED;
    private @Nullable Upload upload;
    private long sentOffset = NEVER;
    private long ackedOffset = -1;
    private long syncedOffset = -1;
    private boolean hasSkippedCommands;
    private final Map<Extension, String> lackingCopies = new EnumMap<>(Extension.class);
    private long heardMs;
    private long keptAliveMs;
    private long overSoftLimitSinceMs = NEVER;

    /** @param speaksPsync false for one that sent SYNC, which is told no position and acknowledges nothing */
    Replica(
            ReplicaLink link,
            ReplicaCapabilities capabilities,
            boolean speaksPsync,
            Backlog backlog,
            Clock clock,
            Counter sentBytes) {
        this.backlog = backlog;
        this.link = link;
        this.capabilities = capabilities;
        this.speaksPsync = speaksPsync;
        this.clock = clock;
        this.sentBytes = sentBytes;
        heardMs = clock.monotonicMs();
        keptAliveMs = heardMs;
        Extension.matching(extension -> !capabilities.canHold(extension))
                .forEach(extension -> lackingCopies.put(extension, toString()));
    }

    public ReplicaCapabilities capabilities() {
        return capabilities;
    }

    public boolean isOnline() {
        return state == State.ONLINE;
    }

    public long ackedOffset() {
        return Math.max(0, ackedOffset);
    }

    public boolean hasAcknowledged(long offset) {
        return isOnline() && ackedOffset >= Math.max(0, offset);
    }

    /** Whether it is following the stream, and has yet to acknowledge this offset. */
    public boolean isBehind(long offset) {
        return isOnline() && speaksPsync && ackedOffset < offset;
    }

    /** Whether it has said that its data is incomplete. Only Ebb says so. */
    public boolean hasSkippedCommands() {
        return hasSkippedCommands;
    }

    /** Takes what it sends: acknowledgements, and while it loads a snapshot, blank lines. */
    public void hear(Request request) {
        if (request.size() > 2
                && request.get(0).is("replconf")
                && request.get(1).is("ack")) {
            takeAcknowledgement(request);
        }
        heard();
    }

    /** Ends the link, if that has not ended by itself. */
    public void drop(String cause) {
        if (state == State.GONE) {
            return;
        }
        LOG.info("Replica {} is gone: {}", capabilities, cause);
        moveTo(State.GONE);
        endUpload();
        link.close();
    }

    boolean isGone() {
        return state == State.GONE;
    }

    /** For each extension that it lacks, or that a copy down the chain from it lacks, the address of that copy. */
    Map<Extension, String> lackingCopies() {
        return isGone() ? Map.of() : lackingCopies;
    }

    boolean hasSynced(long offset) {
        return isOnline() && syncedOffset >= Math.max(0, offset);
    }

    boolean wasHeardWithin(long seconds) {
        return isOnline() && speaksPsync && lagSeconds() <= seconds;
    }

    /** The first byte that the backlog must keep for it. */
    long neededOffset() {
        return sentOffset;
    }

    void resume(StreamPosition from) {
        link.send(capabilities.followsRenames() ? "+CONTINUE " + from.id() + "\r\n" : "+CONTINUE\r\n");
        sentOffset = from.offset();
        ackedOffset = from.offset();
        lag.acknowledged(ackedOffset, clock.monotonicMs());
        moveTo(State.ONLINE);
    }

    void awaitSnapshot(StreamPosition position) {
        moveTo(State.AWAITING_SNAPSHOT);
        sentOffset = capabilities.wantsSnapshotOnly() ? NEVER : position.offset();
        if (speaksPsync) {
            link.send("+FULLRESYNC " + position.id() + " " + position.offset() + "\r\n");
        }
    }

    void receive(Upload snapshot) {
        moveTo(State.RECEIVING_SNAPSHOT);
        upload = snapshot;
        heard();
        link.send(snapshot.opening());
    }

    /** The snapshot that it is being sent, if any. */
    @Nullable
    Upload upload() {
        return upload;
    }

    /** Sends what the link has room for, and returns whether more could go at once. */
    boolean send(int maxBytes, long nowMs) {
        if (speaksPsync) {
            lag.grewTo(backlog.end(), nowMs);
        }
        if (upload != null) {
            sendSnapshot(upload);
        }
        if (isOnline() && !backlog.reaches(sentOffset)) {
            throw new IllegalStateException("replica " + this + " is at " + sentOffset + ", outside the backlog");
        }
        long from = sentOffset;
        while (isOnline() && sentOffset < backlog.end() && link.hasRoom()) {
            if (sentOffset - from >= maxBytes) {
                return true;
            }
            link.send(backlog.read(sentOffset, maxBytes, piece));
            sentOffset += piece.length();
            sentBytes.add(piece.length());
        }
        return false;
    }

    void watchSilence(long nowMs, long timeoutMs) {
        if (state == State.QUEUED || state == State.AWAITING_SNAPSHOT || awaitsWriter()) {
            heardMs = nowMs;
            if (nowMs - keptAliveMs >= KEEP_ALIVE_MS && link.hasRoom()) {
                keptAliveMs = nowMs;
                link.send("\n");
            }
        } else if (!speaksPsync && isOnline() && link.hasRoom()) {
            heardMs = nowMs;
        } else if (nowMs - heardMs > timeoutMs) {
            drop("it was silent for longer than repl-timeout");
        }
    }

    /** Whether the backlog, for lack of memory, has given up bytes that it has yet to be sent. */
    boolean hasLostItsPlace() {
        return !isGone() && sentOffset < backlog.start();
    }

    /** Whether it has passed its output limit. A limit below the backlog's size counts as that size, which is kept anyway. */
    boolean exceeds(BufferLimit limit, long backlogBytes, long nowMs) {
        long behind = backlog.end() - Math.min(backlog.end(), sentOffset);
        boolean overSoft = limit.softBytes() > 0 && behind > Math.max(limit.softBytes(), backlogBytes);
        overSoftLimitSinceMs = overSoft ? Math.min(overSoftLimitSinceMs, nowMs) : NEVER;
        return (limit.hardBytes() > 0 && behind > Math.max(limit.hardBytes(), backlogBytes))
                || (overSoft && (nowMs - overSoftLimitSinceMs) / 1000 >= limit.softSeconds());
    }

    String describe() {
        String stage = switch (state) {
            case QUEUED, AWAITING_SNAPSHOT -> "wait_bgsave";
            case ONLINE -> "online";
            case RECEIVING_SNAPSHOT, SERVED, GONE -> "send_bulk";
        };

        return "ip=" + capabilities.host() + ",port=" + capabilities.port() + ",state=" + stage + ",offset="
                + ackedOffset() + ",lag=" + lagSeconds() + ",lag_ms=" + lag.millis(clock.monotonicMs());
    }

    @Override
    public String toString() {
        return capabilities.toString();
    }

    /**
     * Whether the replica is only waiting for more of its snapshot to be written, so that its silence is no fault of
     * its own.
     */
    private boolean awaitsWriter() {
        return upload != null && upload.isGrowing() && link.hasRoom();
    }

    private void moveTo(State next) {
        if (next.compareTo(state) <= 0) {
            throw new IllegalStateException("replica " + this + " cannot go from " + state + " to " + next);
        }
        state = next;
    }

    /** Reads {@code REPLCONF ACK offset [FACK offset] [EBB-SKIPPED 1]}, and the {@link ExtensionWords} after it. */
    private void takeAcknowledgement(Request request) {
        long offset = Numbers.parseOrMin(request.get(2));
        if (offset > backlog.end()) {
            // To believe it would let WAIT and FAILOVER count writes that have yet to be made.
            drop("it acknowledged offset " + offset + " of a stream that ends at " + backlog.end());
            return;
        }
        ackedOffset = Math.max(ackedOffset, offset);
        lag.acknowledged(ackedOffset, clock.monotonicMs());
        syncedOffset = -1;
        hasSkippedCommands = false;
        lackingCopies.keySet().removeIf(capabilities::canHold);
        for (int i = 3; i + 1 < request.size(); i += 2) {
            long value = Numbers.parseOrMin(request.get(i + 1));
            if (request.get(i).is("fack") && value <= ackedOffset) {
                syncedOffset = value;
            }
            hasSkippedCommands |= request.get(i).is("ebb-skipped") && value > 0;
            takeLack(request.get(i), request.get(i + 1));
        }
    }

    /** The address goes into replies and INFO, so any text of another shape is left out. */
    private void takeLack(Slice option, Slice address) {
        for (Extension extension : Extension.values()) {
            if (option.is(ExtensionWords.lackOption(extension))) {
                lackingCopies.putIfAbsent(extension, Address.isHost(address.toString()) ? address.toString() : "?");
            }
        }
    }

    private long lagSeconds() {
        return isOnline() ? (clock.monotonicMs() - heardMs) / 1000 : 0;
    }

    private void heard() {
        heardMs = clock.monotonicMs();
    }

    private void sendSnapshot(Upload snapshot) {
        try {
            long count = snapshot.advance(link);
            if (count > 0) {
                sentBytes.add(count);
                heard();
            }
        } catch (IOException e) {
            drop("its snapshot cannot be read: " + e);
        } catch (MemoryExhaustedException e) {
            drop("there is no memory to send its snapshot: " + e.getMessage());
        }
        if (state == State.RECEIVING_SNAPSHOT && snapshot.isDone()) {
            LOG.info("Replica {} has been sent its snapshot", capabilities);
            endUpload();
            moveTo(capabilities.wantsSnapshotOnly() ? State.SERVED : State.ONLINE);
            if (state == State.SERVED) {
                link.finish();
            }
        }
    }

    private void endUpload() {
        if (upload != null) {
            upload.close();
            upload = null;
        }
    }
}

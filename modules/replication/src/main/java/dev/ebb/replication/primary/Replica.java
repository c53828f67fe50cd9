package dev.ebb.replication.primary;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.effects.EffectSink;
import dev.ebb.replication.history.Backlog;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.link.ReplicaLink;
import dev.ebb.resp.Request;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica as its primary sees it: a link, and an offset into the backlog. */
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final long KEEP_ALIVE_MS = 1000;
    private static final int MAX_BYTES_PER_TURN = 1024 * 1024;
    private static final long NEVER = Long.MAX_VALUE;

    enum State {
        AWAITING_CUT,
        AWAITING_SNAPSHOT,
        RECEIVING_SNAPSHOT,
        ONLINE,
        /** It wanted the snapshot alone, whose last bytes are leaving. */
        SERVED,
        GONE
    }

    private final ReplicaLink link;
    private final EffectSink output;
    private final ReplicaCapabilities introduction;
    private final boolean speaksPsync;
    private final Clock clock;
    private final Counter sentBytes;
    private final Lag lag = new Lag();
    private State state = State.AWAITING_CUT;
    private @Nullable Upload upload;
    private long sentOffset = NEVER;
    private long ackedOffset = -1;
    private long syncedOffset = -1;
    private long heardMs;
    private long keptAliveMs;
    private long overSoftLimitSinceMs = NEVER;

    /** @param speaksPsync false for one that sent SYNC, which is told no position and acknowledges nothing */
    Replica(ReplicaLink link, ReplicaCapabilities introduction, boolean speaksPsync, Clock clock, Counter sentBytes) {
        this.link = link;
        this.output = link::send;
        this.introduction = introduction;
        this.speaksPsync = speaksPsync;
        this.clock = clock;
        this.sentBytes = sentBytes;
        heardMs = clock.monotonicMs();
        keptAliveMs = heardMs;
    }

    public ReplicaCapabilities introduction() {
        return introduction;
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

    /** Takes what it sends: acknowledgements, and while it loads a snapshot, blank lines. */
    public void hear(Request request) {
        if (request.size() > 2
                && request.get(0).is("replconf")
                && request.get(1).is("ack")) {
            ackedOffset = Math.max(ackedOffset, Numbers.parseOrMin(request.get(2)));
            lag.acknowledged(ackedOffset, clock.monotonicMs());
            boolean hasAof = request.size() > 4 && request.get(3).is("fack");
            syncedOffset = hasAof ? Numbers.parseOrMin(request.get(4)) : -1;
        }
        heard();
    }

    /** Ends the link, if that has not ended by itself. */
    public void drop(String cause) {
        if (state == State.GONE) {
            return;
        }
        LOG.info("Replica {} is gone: {}", introduction, cause);
        state = State.GONE;
        endUpload();
        link.close();
    }

    boolean isGone() {
        return state == State.GONE;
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
        link.send(introduction.followsRenames() ? "+CONTINUE " + from.id() + "\r\n" : "+CONTINUE\r\n");
        sentOffset = from.offset();
        ackedOffset = from.offset();
        lag.acknowledged(ackedOffset, clock.monotonicMs());
        state = State.ONLINE;
    }

    void awaitSnapshot(StreamPosition cut) {
        state = State.AWAITING_SNAPSHOT;
        sentOffset = introduction.wantsSnapshotOnly() ? NEVER : cut.offset();
        if (speaksPsync) {
            link.send("+FULLRESYNC " + cut.id() + " " + cut.offset() + "\r\n");
        }
    }

    void receive(Upload snapshot) {
        state = State.RECEIVING_SNAPSHOT;
        upload = snapshot;
        heard();
        link.send("$" + snapshot.unsentBytes() + "\r\n");
    }

    /** Sends what the link has room for, and returns whether more could go at once. */
    boolean send(Backlog backlog, long nowMs) {
        if (speaksPsync) {
            lag.grewTo(backlog.end(), nowMs);
        }
        if (upload != null) {
            sendSnapshot(upload);
        }
        long from = sentOffset;
        while (isOnline() && sentOffset < backlog.end() && link.hasRoom()) {
            if (sentOffset - from >= MAX_BYTES_PER_TURN) {
                return true;
            }
            int count = backlog.read(sentOffset, output);
            sentOffset += count;
            sentBytes.add(count);
        }
        return false;
    }

    void watchSilence(long nowMs, long timeoutMs) {
        if (state == State.AWAITING_CUT || state == State.AWAITING_SNAPSHOT) {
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

    /** Whether it is too far behind. What the backlog would keep anyway costs nothing, so that is always allowed. */
    boolean exceeds(BufferLimit limit, long endOffset, long backlogBytes, long nowMs) {
        long behind = endOffset - Math.min(endOffset, sentOffset);
        boolean overSoft = limit.softBytes() > 0 && behind > Math.max(limit.softBytes(), backlogBytes);
        overSoftLimitSinceMs = overSoft ? Math.min(overSoftLimitSinceMs, nowMs) : NEVER;
        return (limit.hardBytes() > 0 && behind > Math.max(limit.hardBytes(), backlogBytes))
                || (overSoft && (nowMs - overSoftLimitSinceMs) / 1000 >= limit.softSeconds());
    }

    String describe() {
        String stage = switch (state) {
            case AWAITING_CUT, AWAITING_SNAPSHOT -> "wait_bgsave";
            case ONLINE -> "online";
            case RECEIVING_SNAPSHOT, SERVED, GONE -> "send_bulk";
        };

        return "ip=" + introduction.host() + ",port=" + introduction.port() + ",state=" + stage + ",offset="
                + ackedOffset() + ",lag=" + lagSeconds() + ",lag_ms=" + lag.millis(clock.monotonicMs());
    }

    private long lagSeconds() {
        return isOnline() ? (clock.monotonicMs() - heardMs) / 1000 : 0;
    }

    private void heard() {
        heardMs = clock.monotonicMs();
    }

    private void sendSnapshot(Upload snapshot) {
        try {
            int count = snapshot.advance(link);
            if (count > 0) {
                sentBytes.add(count);
                heard();
            }
        } catch (IOException e) {
            drop("its snapshot cannot be read: " + e);
        }
        if (state == State.RECEIVING_SNAPSHOT && snapshot.unsentBytes() == 0) {
            LOG.info("Replica {} has been sent its snapshot", introduction);
            endUpload();
            state = introduction.wantsSnapshotOnly() ? State.SERVED : State.ONLINE;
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

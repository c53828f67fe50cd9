package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.util.AwaitForSignal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a leader sends to one follower, on a thread of its own. Ratis's appender sends the entries, and this mends what
 * it does badly.
 *
 * <ul>
 *   <li>It sends snapshots itself, a chunk at a time. Ratis's sender waits 24 s for a follower that has died in
 *       mid-transfer, and starts over whenever an answer arrives before it has noted the chunk as sent.
 *   <li>It tells an idle follower of a commit soon, where Ratis leaves that to the next heartbeat. Heartbeats come more
 *       often too, so that one which is late causes no election.
 *   <li>It ends the attempt to add a node that has fallen silent. Ratis looks for that only while no client writes, and
 *       until then refuses every other change of members, and every hand-over.
 * </ul>
 */
final class FollowerFeed extends GrpcLogAppender {
    private static final Logger LOG = LoggerFactory.getLogger(FollowerFeed.class);

    /**
     * How long after the last message a follower is sent a heartbeat just to tell it of a commit. Under load the next
     * append carries the commit index sooner, so a busy leader sends no extra messages.
     */
    private static final long COMMIT_NEWS_DELAY_MS = 20;

    private static final int HEARTBEATS_PER_TIMEOUT = 5;
    private static final Duration CHUNK_PATIENCE = Duration.ofSeconds(10);

    /** The follower answers the last chunk only once it has synced the whole snapshot. */
    private static final Duration LAST_CHUNK_PATIENCE = Duration.ofMinutes(1);

    private static final Duration LONG_STEP = Duration.ofSeconds(2);
    private static final long NEVER = Long.MAX_VALUE;

    private final FeedSignal signal = new FeedSignal(this);
    private final Peers peers;
    private final long heartbeatMs;
    private String lastFailure = "";

    /**
     * When the current <em>long step</em> began, or {@link #NEVER}. In a long step this node verifies a whole snapshot,
     * or the follower syncs one. For a large snapshot that takes longer than Ratis lets a joining node be silent.
     */
    private volatile long longStepSinceMs = NEVER;

    FollowerFeed(RaftServer.Division division, LeaderState leader, FollowerInfo follower, Peers peers) {
        super(division, leader, follower);
        this.peers = peers;
        heartbeatMs = division.properties().minRpcTimeoutMs() / HEARTBEATS_PER_TIMEOUT;
    }

    /** Until a follower first answers, Ratis dates its last answer well over an election time-out before the term. */
    FollowerProgress progress() {
        FollowerInfo follower = getFollower();
        return new FollowerProgress(
                getFollowerId().toString(),
                follower.getLastRpcResponseTime().elapsedTimeMs(),
                follower.getMatchIndex());
    }

    /** Makes the leader judge whether a node that it is adding has caught up, or has timed out. Any thread may call. */
    void reviewJoin() {
        if (isBeingAdded()) {
            // A long step counts as an answer, so that the join does not time out during it. A brief one does not,
            // since every attempt to reach a node that is down may include one.
            if (longStepSinceMs < DivisionView.nowMs() - LONG_STEP.toMillis()) {
                getFollower().updateLastRpcResponseTime();
            }
            getLeaderState().onFollowerSuccessAppendEntries(getFollower());
        }
    }

    /**
     * Runs Ratis's appender, and delays its failure while the follower is being added.
     *
     * <p>The appender can fail, for example when compaction drops the entry that it is about to read. For a member,
     * Ratis then starts a new appender. For a node that is being added it starts none, and still adds the node, which
     * then gets no entries. So the failed appender stays here until Ratis has timed the join out.
     */
    @Override
    public void run() throws IOException {
        try {
            super.run();
        } catch (IOException | RuntimeException e) {
            if (isRunning() && isBeingAdded()) {
                warn(Failures.reason(e));
            }
            while (isRunning() && isBeingAdded()) {
                pause();
            }
            if (isRunning()) {
                throw e;
            }
        }
    }

    /** Ratis would try for ever to read entries that are damaged. */
    @Override
    public AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat) throws RaftLogIOException {
        try {
            return super.newAppendEntriesRequest(callId, heartbeat);
        } catch (RaftLogIOException e) {
            LogMachine.of(getServer()).verifyLogFrom(getServer(), getFollower().getNextIndex());
            throw e;
        }
    }

    /**
     * A follower that has dropped a torn entry may lack one that it had acknowledged. Ratis believes that only when the
     * follower refuses new entries, and not when it refuses a heartbeat, so in an idle group it would never catch up.
     */
    @Override
    protected long getNextIndexForInconsistency(long requestFirstIndex, long replyNextIndex) {
        long matchIndex = getFollower().getMatchIndex();
        boolean isIdle = requestFirstIndex == RaftLog.INVALID_LOG_INDEX
                && matchIndex + 1 == getRaftLog().getNextIndex();
        return isIdle && replyNextIndex <= matchIndex
                ? replyNextIndex
                : super.getNextIndexForInconsistency(requestFirstIndex, replyNextIndex);
    }

    @Override
    public AwaitForSignal getEventAwaitForSignal() {
        return signal;
    }

    /** Ratis also says yes while it has no stream, and so would spin for as long as an idle follower is down. */
    @Override
    public boolean shouldSendAppendEntries() {
        return hasAppendEntries() || getHeartbeatWaitTimeMs() <= 0;
    }

    @Override
    public long getHeartbeatWaitTimeMs() {
        long usualMs = super.getHeartbeatWaitTimeMs();
        FollowerInfo follower = getFollower();
        boolean owesAnswer = follower.getLastRpcResponseTime().compareTo(follower.getLastHeartbeatSendTime()) <= 0;
        if (owesAnswer || hasPendingDataRequests() || hasAppendEntries()) {
            return usualMs;
        }
        boolean hasNews = follower.getCommitIndex()
                < Math.min(follower.getMatchIndex(), getRaftLog().getLastCommittedIndex());
        long quietMs = follower.getLastRpcSendTime().elapsedTimeMs();
        return Math.min(usualMs, (hasNews ? COMMIT_NEWS_DELAY_MS : heartbeatMs) - quietMs);
    }

    /** Sends snapshots until the follower can go on from the log, and so leaves none for Ratis to send. */
    @Override
    public @Nullable SnapshotInfo shouldInstallSnapshot() {
        while (isRunning()) {
            SnapshotInfo needed = super.shouldInstallSnapshot();
            if (needed == null) {
                break;
            }
            try {
                send(needed);
            } catch (ExecutionException | IOException | RuntimeException e) {
                warn(Failures.reason(e));
                pause();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                break;
            }
        }
        return null;
    }

    private void send(SnapshotInfo snapshot) throws ExecutionException, InterruptedException, IOException {
        FollowerInfo follower = getFollower();
        PeerAddress address = Peers.address(follower.getPeer());
        verify(snapshot);
        for (InstallSnapshotRequestProto chunk :
                newInstallSnapshotRequests(UUID.randomUUID().toString(), snapshot)) {
            if (!isRunning()) {
                return;
            }
            InstallSnapshotReplyProto reply = sendChunk(address, chunk);
            if (reply.getResult() == InstallSnapshotResult.ALREADY_INSTALLED) {
                break;
            }
            if (reply.getResult() != InstallSnapshotResult.SUCCESS) {
                onFollowerTerm(reply.getTerm());
                throw new IOException("it has answered a snapshot with " + reply.getResult());
            }
        }
        follower.setSnapshotIndex(snapshot.getIndex());
        follower.setAttemptedToInstallSnapshot();
        lastFailure = "";
        LOG.info("{} has the snapshot of index {} now", address.name(), snapshot.getIndex());
    }

    private void verify(SnapshotInfo snapshot) throws IOException {
        longStepSinceMs = DivisionView.nowMs();
        try {
            LogMachine.of(getServer()).verifyBeforeSending(snapshot);
        } finally {
            longStepSinceMs = NEVER;
        }
    }

    private InstallSnapshotReplyProto sendChunk(PeerAddress address, InstallSnapshotRequestProto chunk)
            throws ExecutionException, InterruptedException {
        boolean isLast = chunk.getSnapshotChunk().getDone();
        // Only the last of several chunks is a long step. A snapshot of one chunk syncs quickly, so a slow answer to it
        // means that the node is paused.
        longStepSinceMs = isLast && chunk.getSnapshotChunk().getRequestIndex() > 0 ? DivisionView.nowMs() : NEVER;
        try {
            InstallSnapshotReplyProto reply = peers.sendChunk(
                            address, chunk, isLast ? LAST_CHUNK_PATIENCE : CHUNK_PATIENCE)
                    .get();
            getFollower().updateLastRpcResponseTime();
            return reply;
        } finally {
            longStepSinceMs = NEVER;
        }
    }

    boolean isBeingAdded() {
        return getLeaderState().isFollowerBootstrapping(getFollower())
                && getServer().getRaftConf().getPeer(getFollowerId()) == null;
    }

    private void warn(String failure) {
        if (!failure.equals(lastFailure)) {
            LOG.warn("Cannot bring {} up to date for now: {}", getFollowerId(), failure);
        }
        lastFailure = failure;
    }

    /** Ratis interrupts the thread only to stop it, after which it is no longer running. */
    private void pause() {
        try {
            Thread.sleep(heartbeatMs);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

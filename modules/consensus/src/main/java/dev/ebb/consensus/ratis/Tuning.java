package dev.ebb.consensus.ratis;

import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.PeerAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Ratis's settings, where its defaults do not suit. */
final class Tuning {
    private static final SizeInBytes SEGMENT = SizeInBytes.valueOf("8MB");

    private Tuning() {}

    static RaftProperties properties(Path folder, PeerAddress self, ConsensusSettings settings) {
        RaftProperties properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));
        GrpcConfigKeys.Server.setHost(properties, self.address().host());
        GrpcConfigKeys.Server.setPort(properties, self.raftPort());
        GrpcConfigKeys.Server.setBossGroupSize(properties, 1);
        GrpcConfigKeys.Server.setWorkerGroupSize(properties, 1);
        GrpcConfigKeys.Client.setWorkerGroupSize(properties, 1);
        tuneElections(
                properties, TimeDuration.valueOf(settings.electionTimeout().toMillis(), TimeUnit.MILLISECONDS));
        if (settings.isGroupOfOne()) {
            // There is no leader to wait for at the start.
            RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, TimeDuration.ONE_MILLISECOND);
            RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, TimeDuration.ONE_MILLISECOND.multiply(10));
        }
        tuneLog(properties);
        return properties;
    }

    private static void tuneElections(RaftProperties properties, TimeDuration timeout) {
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, timeout);
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, timeout.multiply(1.5));
        // A leader that has lost its majority may stand again soon, and a long pause is no reason to stop.
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, timeout.multiply(2));
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(10_000, TimeUnit.DAYS));
        // By default Ratis refuses to add half of a group's members at once. The founder starts alone, so adding the
        // second member is such a change.
        RaftServerConfigKeys.LeaderElection.setMemberMajorityAdd(properties, true);
        // A node that falls silent while it is being added blocks hand-overs and all other changes of members, so its
        // join times out after 5 s. Ratis starts a new node's silence at the longest election time-out rather than at
        // 0, so that is added.
        RaftServerConfigKeys.setStagingTimeout(properties, timeout.multiply(1.5).add(5, TimeUnit.SECONDS));
        // A follower that is back must hear from the leader before its own timer runs out.
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "1ms,10, 100ms," + (Integer.MAX_VALUE - 10));
    }

    private static void tuneLog(RaftProperties properties) {
        // Ebb batches by itself, so waiting for more only adds latency; and it never retries an append.
        RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, TimeDuration.valueOf(5, TimeUnit.SECONDS));
        // A follower adds entries on the thread that has read them. Otherwise each append passes through two more.
        RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, false);
        // Ratis would wait for room in this queue under the log's lock. AppendGuard keeps it well below these limits.
        RaftServerConfigKeys.Log.setQueueElementLimit(properties, Integer.MAX_VALUE);
        RaftServerConfigKeys.Log.setQueueByteLimit(properties, SizeInBytes.valueOf("256MB"));
        // Logging the commit index would double the entries and their syncs.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        // Segments are cached on the heap, and dropped whole.
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SEGMENT);
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
        RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf("1MB"));
        // A member that is down must not make the others keep their logs.
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.Snapshot.setRetentionFileNum(properties, 1);
    }
}

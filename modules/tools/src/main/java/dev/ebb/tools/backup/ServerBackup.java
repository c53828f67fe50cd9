package dev.ebb.tools.backup;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.Client;
import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.client.Remote;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.tools.recovery.StagedFiles;
import dev.ebb.tools.sources.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A backup of a running server, or of every shard of a cluster. Its files get their names only after all of them have
 * been synced, read back, and found to belong together.
 */
public record ServerBackup(List<VerifiedSnapshot> files, boolean isSharded) {
    /** @param target a new or empty folder */
    public static ServerBackup take(Remote remote, Path target, Progress progress) throws IOException {
        try (StagedFiles staged = new StagedFiles(target);
                Deployment deployment = remote.open();
                Downloads downloads = new Downloads(remote.dialer(), staged, progress)) {
            Map<HostPort, SlotSet> shards = deployment.shards();
            SlotWatch watch = new SlotWatch(deployment, shards);
            List<VerifiedSnapshot> snapshots = verify(downloads.fetch(shards.keySet()), progress);
            for (Shard shard : shardsWithoutSlots(snapshots)) {
                snapshots.addAll(verify(downloads.fetch(List.of(leaderOf(shard, remote))), progress));
            }
            watch.requireNoMove(snapshots, remote.dialer(), progress);
            List<VerifiedSnapshot> published = new ArrayList<>();
            Map<Path, Path> names = new LinkedHashMap<>();
            for (VerifiedSnapshot snapshot : snapshots) {
                VerifiedSnapshot named = snapshot.renamed(
                        deployment.isSharded() ? "shard-" + numberOf(snapshot, published.size()) + ".rdb" : "dump.rdb");
                published.add(named);
                names.put(snapshot.file(), named.file());
            }
            staged.publish(names);
            return new ServerBackup(published, deployment.isSharded());
        }
    }

    private static List<VerifiedSnapshot> verify(Map<HostPort, Path> files, Progress progress) throws IOException {
        List<VerifiedSnapshot> verified = new ArrayList<>();
        for (Map.Entry<HostPort, Path> file : files.entrySet()) {
            verified.add(VerifiedSnapshot.of(file.getKey(), file.getValue(), progress));
        }
        return verified;
    }

    /** CLUSTER SLOTS omits a shard that owns no slot, but a restore of Ebb's cluster needs it: it may keep the shard map. */
    private static List<Shard> shardsWithoutSlots(List<VerifiedSnapshot> snapshots) {
        List<ShardRecord> records = VerifiedSnapshot.shardsOf(snapshots);
        return records.stream()
                .limit(1)
                .flatMap(first -> first.map().shards().stream())
                .filter(shard -> records.stream().noneMatch(known -> known.id().equals(shard.id())))
                .toList();
    }

    private static HostPort leaderOf(Shard shard, Remote remote) throws IOException {
        IOException failure = new IOException("can't back up shard " + shard.number() + ": no leader of it answers");
        for (PeerAddress member : shard.members()) {
            try (Client client = remote.dialer().connect(member.name())) {
                if (client.info("replication").says("role", "master")) {
                    return HostPort.parse(member.name());
                }
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    /** The shards of Redis have no numbers, so they are counted in the order of their slots. */
    private static long numberOf(VerifiedSnapshot snapshot, long place) {
        ShardRecord shard = snapshot.shard();
        return shard == null
                ? place
                : shard.map().find(shard.id()).map(Shard::number).orElse(place);
    }
}

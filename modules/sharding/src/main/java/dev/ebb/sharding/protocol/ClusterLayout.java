package dev.ebb.sharding.protocol;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.commands.digest.Digest;
import dev.ebb.consensus.commands.GroupView;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.consensus.status.MemberStatus;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.Announcement;
import dev.ebb.sharding.directory.Directory;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.protocol.ClusterNode.Health;
import dev.ebb.sharding.state.ShardRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster at one moment, in Redis Cluster's terms. Slots and leaders come from the {@link Directory}, as those in a
 * redirection do. The health of this node's own group is known first-hand, and that of the others from their leaders.
 *
 * <p>This node's group is always listed. It has no slots if it is in no cluster, or has been removed from one.
 */
final class ClusterLayout {
    private final List<ClusterShard> shards = new ArrayList<>();
    private final Directory directory;
    private final GroupView group;
    private final ClusterShard own;

    ClusterLayout(ShardContext context) {
        directory = context.directory();
        group = context.group();
        own = describeOwn(ownView(context.state().settled()));
        for (ShardView shard : directory.shards()) {
            shards.add(shard.id().equals(own.id()) ? own : describeOther(shard));
        }
        if (!shards.contains(own)) {
            shards.add(own);
        }
    }

    List<ClusterShard> shards() {
        return shards;
    }

    ClusterShard own() {
        return own;
    }

    boolean isSelf(ClusterNode node) {
        return node.peer().name().equals(group.self().name());
    }

    private ShardView ownView(@Nullable ShardRecord record) {
        PeerAddress leader = group.leader().orElse(group.self());
        String id = record == null ? provisionalId() : record.id();
        return directory.find(id).orElseGet(() -> new ShardView(id, group.members(), leader, SlotSet.NONE, 0));
    }

    /** A group draws its id when it joins a cluster. Until then, its members agree on this one. */
    private String provisionalId() {
        return Digest.sha1Of(Slice.of(group.members().stream()
                .map(PeerAddress::name)
                .sorted()
                .toList()
                .toString()));
    }

    private ClusterShard describeOwn(ShardView shard) {
        GroupStatus status = group.survey();
        boolean isDown = directory.isDown(shard.id());
        List<PeerAddress> members =
                status.members().stream().map(MemberStatus::peer).toList();
        return describe(shard, members, peer -> {
            Optional<MemberStatus> member = status.members().stream()
                    .filter(candidate -> candidate.name().equals(peer.name()))
                    .findFirst();
            Health health = member.map(ClusterLayout::healthOf).orElse(Health.FAIL);
            // Commands wait out an election, so a silent leader is no reason yet for a client to give up its slots.
            boolean isExcused = peer.equals(shard.leader()) && !isDown;
            return node(
                    peer,
                    isExcused ? Health.ONLINE : health,
                    member.map(MemberStatus::appliedIndex).orElse(0L));
        });
    }

    private ClusterShard describeOther(ShardView shard) {
        Optional<Announcement> said = directory.latest(shard.id());
        List<PeerAddress> live = directory.isDown(shard.id())
                ? List.of()
                : said.map(Announcement::live).orElse(shard.members());
        long offset = said.map(latest -> latest.figures().appliedIndex()).orElse(0L);
        return describe(
                shard, shard.members(), peer -> node(peer, live.contains(peer) ? Health.ONLINE : Health.FAIL, offset));
    }

    private static ClusterShard describe(
            ShardView shard, List<PeerAddress> members, Function<PeerAddress, ClusterNode> nodeOf) {
        Stream<PeerAddress> followers = members.stream()
                .filter(peer -> !peer.name().equals(shard.leader().name()))
                .sorted(Comparator.comparing(PeerAddress::name));
        return new ClusterShard(
                shard.id(),
                shard.slots(),
                shard.epoch(),
                nodeOf.apply(shard.leader()),
                followers.map(nodeOf).toList());
    }

    /** Clients take an offset of 0 to mean that a replica has no data yet. */
    private static ClusterNode node(PeerAddress peer, Health health, long appliedIndex) {
        return new ClusterNode(peer, health, Math.max(appliedIndex, health == Health.ONLINE ? 1 : 0));
    }

    private static Health healthOf(MemberStatus member) {
        if (member.isSilent()) {
            return Health.FAIL;
        }
        return member.isFit() ? Health.ONLINE : Health.LOADING;
    }
}

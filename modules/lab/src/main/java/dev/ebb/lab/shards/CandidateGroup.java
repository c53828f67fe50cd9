package dev.ebb.lab.shards;

import dev.ebb.client.Info;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What a consensus group says of itself, before it is made a shard.
 *
 * @param named the member by which the user knows it
 * @param peers its members, as {@code host:port:raftport}
 * @param info its leader's
 * @param known the cluster that its log knows of. It may have left that, or be about to enter its map.
 */
record CandidateGroup(String named, List<String> peers, Info info, Optional<ShardsStatus> known) {
    /** Refuses a group of which any member that answers lacks {@code cluster-enabled}. */
    static CandidateGroup of(String named, NodeCalls nodes, Consumer<String> progress) throws IOException {
        nodes.checkClusterEnabled(named);
        CandidateGroup group = nodes.persist("reach the group of " + named, () -> {
            List<String> members = namesOf(peersOf(named, nodes));
            String leader = nodes.leaderAmong(members.isEmpty() ? List.of(named) : members);
            nodes.checkClusterEnabled(leader);
            return new CandidateGroup(named, peersOf(leader, nodes), nodes.info(leader), nodes.status(leader));
        });
        for (String member : group.members()) {
            try {
                nodes.checkClusterEnabled(member);
            } catch (ShardsException e) {
                throw e;
            } catch (IOException e) {
                progress.accept(member + " does not answer. It will need `cluster-enabled yes` when it is back");
            }
        }
        return group;
    }

    /** As {@code host:port}. */
    List<String> members() {
        return namesOf(peers);
    }

    /** The cluster of which it is a shard already. */
    Optional<ShardsStatus> cluster() {
        return known.filter(status -> status.ownShard() >= 0);
    }

    boolean hasData() {
        return info.keys() > 0;
    }

    Optional<ShardStatus> shardIn(ShardsStatus status) {
        return members().stream()
                .flatMap(member -> status.shardOf(member).stream())
                .findFirst();
    }

    /** The address at which other shards call its present leader. */
    String leadingPeer(NodeCalls nodes) throws IOException {
        return peers.get(members().indexOf(nodes.leaderAmong(members())));
    }

    void checkOnlyDatabaseZero() throws ShardsException {
        Optional<String> other = info.namesLike("db[1-9]\\d*").sorted().findFirst();
        if (other.isPresent()) {
            throw new ShardsException("the group of " + named + " has keys in database "
                    + other.get().substring("db".length()) + ", and a cluster has only database 0");
        }
    }

    /** Refuses a group that is not a shard of this cluster, and cannot become one. */
    void checkFits(ShardsStatus status) throws ShardsException {
        if (cluster().filter(its -> !its.clusterId().equals(status.clusterId())).isPresent()) {
            throw new ShardsException("the group of " + named + " is a shard of another cluster");
        }
        Optional<ShardStatus> listed = shardIn(status);
        // A group records the cluster before the map lists it. So one that knows of none has only the shard's address.
        if (listed.isPresent() && known.isEmpty()) {
            throw new ShardsException("the group of " + named + " has an address of shard "
                    + listed.get().number() + ", but not its data. "
                    + (listed.get().slots().isEmpty()
                            ? "That shard has no slots, so `ebb shards remove` it first"
                            : "Restore that shard from a backup"));
        }
        if (listed.isEmpty() && hasData()) {
            throw new ShardsException(
                    "the group of " + named + " has keys, and only the first shard of a cluster may bring its own");
        }
    }

    private static List<String> peersOf(String member, NodeCalls nodes) throws IOException {
        return nodes.call(member, "CONSENSUS", "MEMBERS").items().stream()
                .map(Reply::text)
                .toList();
    }

    private static List<String> namesOf(List<String> peers) {
        return peers.stream()
                .map(peer -> peer.substring(0, peer.lastIndexOf(':')))
                .toList();
    }
}

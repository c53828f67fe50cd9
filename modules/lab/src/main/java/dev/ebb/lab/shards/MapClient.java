package dev.ebb.lab.shards;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads and changes the map, on whichever member of shard 0 leads at the time. */
final class MapClient {
    private final NodeCalls nodes;
    private ShardsStatus latest;

    /** @param known what any node of the cluster has said */
    MapClient(NodeCalls nodes, ShardsStatus known) {
        this.nodes = nodes;
        latest = known;
    }

    /** What the leader of shard 0 says. It waits out an election. */
    ShardsStatus read() throws IOException {
        return nodes.persist("reach shard 0, which keeps the map,", this::readOnce);
    }

    ShardsStatus latest() {
        return latest;
    }

    ShardsStatus readOnce() throws IOException {
        String leader = nodes.leaderAmong(latest.shards().get(0).candidates());
        latest = nodes.status(leader)
                .filter(status -> status.isFromLeader() && status.clusterId().equals(latest.clusterId()))
                .orElseThrow(() -> new IOException(leader + " does not lead shard 0 of this cluster"));
        return latest;
    }

    /**
     * Sends a SHARDS command, and returns the number that it gives. A reply may be lost with its leader though the
     * change has committed, so before each attempt the map is searched for the outcome.
     */
    long change(String goal, NodeCalls.Attempt<List<String>> words, Function<ShardsStatus, Optional<Long>> outcome)
            throws IOException {
        return nodes.persist(goal, () -> {
            ShardsStatus status = readOnce();
            Optional<Long> known = outcome.apply(status);
            if (known.isPresent()) {
                return known.get();
            }
            String[] command =
                    Stream.concat(Stream.of("SHARDS"), words.make().stream()).toArray(String[]::new);
            return nodes.call(status.shards().get(0).leader(), command).number();
        });
    }

    /**
     * Waits until every live node routes as shard 0 does.
     *
     * @return the nodes that still did not when the patience was at an end
     */
    List<String> awaitAgreement() throws IOException {
        long startNanos = System.nanoTime();
        while (true) {
            ShardsStatus status = read();
            List<String> behind = status.shards().stream()
                    .flatMap(shard -> shard.isUp()
                            ? shard.live().stream().filter(member -> disagrees(member, status))
                            : shard.members().stream().filter(this::leads))
                    .toList();
            if (behind.isEmpty() || nodes.isOutOfPatience(startNanos)) {
                return behind;
            }
            NodeCalls.pause();
        }
    }

    private boolean disagrees(String member, ShardsStatus status) {
        try {
            return nodes.status(member).filter(its -> its.agreesWith(status)).isEmpty();
        } catch (IOException e) {
            // It has just died, and will learn the map from its log.
            return false;
        }
    }

    /** A shard that has only just joined has a leader, of which shard 0 has yet to hear. */
    private boolean leads(String member) {
        try {
            return nodes.status(member).filter(ShardsStatus::isFromLeader).isPresent();
        } catch (IOException e) {
            return false;
        }
    }
}

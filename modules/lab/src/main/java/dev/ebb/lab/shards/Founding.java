package dev.ebb.lab.shards;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Makes a cluster of some groups. Everything is checked before anything is changed, and each step is skipped if it has
 * been taken, so a second run goes on where the first was interrupted.
 */
final class Founding {
    private final NodeCalls nodes;
    private final Consumer<String> progress;
    private final List<CandidateGroup> groups = new ArrayList<>();

    Founding(NodeCalls nodes, Consumer<String> progress) {
        this.nodes = nodes;
        this.progress = progress;
    }

    ShardAdmin run(List<String> oneOfEachGroup) throws IOException {
        for (String named : oneOfEachGroup) {
            survey(named);
        }
        Optional<ShardsStatus> existing =
                groups.stream().flatMap(group -> group.cluster().stream()).findFirst();
        ShardAdmin admin = new ShardAdmin(nodes, existing.isPresent() ? existing.get() : found(), progress);
        if (existing.isPresent()) {
            ShardsStatus status = admin.map().read();
            for (CandidateGroup group : groups) {
                group.checkFits(status);
            }
        }
        for (CandidateGroup group : groups) {
            admin.enrol(group);
        }
        admin.awaitIdle();
        ShardsStatus joined = admin.map().read();
        // A cluster in which they all have slots was finished, and may have been balanced by memory since.
        boolean isUnfinished = groups.stream()
                .flatMap(group -> group.shardIn(joined).stream())
                .anyMatch(shard -> shard.slots().isEmpty());
        admin.run(new ShardPlan(
                isUnfinished ? SlotPlanner.rebalance(joined.slotsByShard(), new SlotUsage()) : List.of(),
                Optional.empty(),
                OptionalInt.empty()));
        return admin;
    }

    private void survey(String named) throws IOException {
        CandidateGroup group = CandidateGroup.of(named, nodes, progress);
        group.checkOnlyDatabaseZero();
        for (CandidateGroup earlier : groups) {
            if (!Collections.disjoint(earlier.members(), group.members())) {
                throw new ShardsException(
                        earlier.named() + " and " + named + " are of the same group. Name one member of each");
            }
        }
        groups.add(group);
    }

    private ShardsStatus found() throws IOException {
        List<CandidateGroup> withData =
                groups.stream().filter(CandidateGroup::hasData).toList();
        if (withData.size() > 1) {
            throw new ShardsException("the groups of " + withData.get(0).named() + " and "
                    + withData.get(1).named() + " both have keys, and only one group may bring its own");
        }
        CandidateGroup first = withData.isEmpty() ? groups.get(0) : withData.get(0);
        ShardsStatus status = nodes.persist("make the group of " + first.named() + " shard 0", () -> {
            String leader = nodes.leaderAmong(first.members());
            if (nodes.status(leader).filter(its -> its.ownShard() == 0).isEmpty()) {
                nodes.call(leader, "SHARDS", "CREATE");
            }
            return nodes.status(leader).orElseThrow(() -> new IOException(leader + " is in no cluster"));
        });
        progress.accept("The group of " + first.named() + " is shard 0");
        return status;
    }
}

package dev.ebb.lab.cluster;

import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The shape of the sharded cluster whose data a folder holds. It outlasts "down": the logs name their members by port, and
 * every shard has slots that no other can serve, so the next "up" has to start the same groups on the same ports.
 *
 * @param groups how many have been started
 * @param finished how many of them have become shards and been given slots. It is less after an interruption.
 * @param raftPorts of each node that has been started, in order
 */
record ShardLayout(int firstPort, int groupSize, int groups, int finished, List<Integer> raftPorts) {
    static final ShardLayout NONE = new ShardLayout(0, 0, 0, 0, List.of());

    /** With all the groups of a roster that is about to start. */
    ShardLayout covering(Roster roster) {
        return new ShardLayout(firstPort, groupSize, roster.groups().size(), finished, ShardWiring.raftPorts(roster));
    }

    /** The ports that its nodes need, those that may yet be added included. */
    Set<Integer> reservedPorts() {
        return Stream.concat(
                        IntStream.range(firstPort, firstPort + ShardWiring.MAX_NODES)
                                .boxed(),
                        raftPorts.stream())
                .collect(Collectors.toSet());
    }

    ShardLayout allFinished() {
        return new ShardLayout(firstPort, groupSize, groups, groups, raftPorts);
    }

    /** The layout in which a plan starts on this folder. It has the shards that were added since the first start too. */
    ShardLayout startedBy(ClusterPlan plan) {
        if (equals(NONE)) {
            return plan.shards() == 0
                    ? NONE
                    : new ShardLayout(plan.firstPort(), 1 + plan.replicas(), plan.shards(), 0, List.of());
        }
        if (plan.shards() == 0
                || plan.shards() > groups
                || plan.firstPort() != firstPort
                || 1 + plan.replicas() != groupSize) {
            throw new ClusterException("the folder holds a sharded cluster, which starts with --shards " + groups
                    + " --replicas " + (groupSize - 1) + " --port " + firstPort
                    + " and grows by 'cluster add-shard'. For another, use another --dir, or delete the folder.");
        }
        return this;
    }

    static final class Format implements PropertiesFile.Format<ShardLayout> {
        @Override
        public Properties encode(ShardLayout layout) {
            var saved = new Properties();
            saved.setProperty("port", Integer.toString(layout.firstPort));
            saved.setProperty("group-size", Integer.toString(layout.groupSize));
            saved.setProperty("groups", Integer.toString(layout.groups));
            saved.setProperty("finished", Integer.toString(layout.finished));
            saved.setProperty(
                    "raft-ports", layout.raftPorts.stream().map(String::valueOf).collect(Collectors.joining(" ")));
            return saved;
        }

        @Override
        public ShardLayout decode(Properties saved) {
            ToIntFunction<String> number = key -> Integer.parseInt(PropertiesFile.required(saved, key));
            return new ShardLayout(
                    number.applyAsInt("port"),
                    number.applyAsInt("group-size"),
                    number.applyAsInt("groups"),
                    number.applyAsInt("finished"),
                    PropertiesFile.words(saved, "raft-ports").stream()
                            .map(Integer::valueOf)
                            .toList());
        }
    }
}

package dev.ebb.lab.cluster;

import java.util.Properties;
import java.util.function.ToIntFunction;

/**
 * The shape of the sharded cluster whose data a folder holds. It outlasts "down": the logs name their members by port, and
 * every shard has slots that no other can serve, so the next "up" has to start the same groups on the same ports.
 *
 * @param groups how many have been started
 * @param finished how many of them have become shards and been given slots. It is less after an interruption.
 */
record ShardLayout(int firstPort, int groupSize, int groups, int finished) {
    static final ShardLayout NONE = new ShardLayout(0, 0, 0, 0);

    ShardLayout with(int newGroups, int newFinished) {
        return new ShardLayout(firstPort, groupSize, newGroups, newFinished);
    }

    /** The layout in which a plan starts on this folder. It has the shards that were added since the first start too. */
    ShardLayout startedBy(ClusterPlan plan) {
        if (equals(NONE)) {
            return plan.shards() == 0 ? NONE : new ShardLayout(plan.firstPort(), 1 + plan.replicas(), plan.shards(), 0);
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
            return saved;
        }

        @Override
        public ShardLayout decode(Properties saved) {
            ToIntFunction<String> number = key -> Integer.parseInt(PropertiesFile.required(saved, key));
            return new ShardLayout(
                    number.applyAsInt("port"),
                    number.applyAsInt("group-size"),
                    number.applyAsInt("groups"),
                    number.applyAsInt("finished"));
        }
    }
}

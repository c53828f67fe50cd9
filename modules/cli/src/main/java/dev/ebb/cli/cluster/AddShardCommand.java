package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.shards.ShardTables;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "add-shard",
        description = "Start one more group, add it to a sharded cluster, and rebalance.",
        footer = "  ebb cluster add-shard")
final class AddShardCommand extends ClusterAction {
    @Override
    void applyTo(Cluster cluster) throws IOException {
        cluster.addShard();
        System.out.print("\n" + ShardTables.of(cluster.shards().status()));
    }
}

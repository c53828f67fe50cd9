package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The subcommands that act on the links between a cluster's nodes. */
final class LinkCommands {
    private LinkCommands() {}

    @Command(
            name = "partition",
            description = "Cut nodes off from the other nodes and the Sentinels.",
            footer = {"  ebb cluster partition node-1", "  ebb cluster partition 1 2"})
    static final class Partition extends ClusterAction {
        @Parameters(paramLabel = "NODE", arity = "1..*", description = "The nodes on one side, such as node-2 or 2.")
        List<String> names = List.of();

        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.partition(names);
        }
    }

    @Command(
            name = "delay",
            description = "Slow down the links between nodes.",
            footer = {"  ebb cluster delay 200", "  ebb cluster delay 1500 node-3"})
    static final class Delay extends ClusterAction {
        @Parameters(
                index = "0",
                paramLabel = "MS",
                description = "The delay in each direction, in milliseconds. 0 ends a delay.")
        int delayMs;

        @Parameters(
                index = "1..*",
                paramLabel = "NODE",
                description = "The nodes whose links are delayed (default: all).")
        List<String> names = List.of();

        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.delay(Duration.ofMillis(delayMs), names);
        }
    }

    @Command(name = "heal", description = "End the partition and every delay.", footer = "  ebb cluster heal")
    static final class Heal extends ClusterAction {
        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.heal();
        }
    }

    @Command(
            name = "proxy",
            hidden = true,
            description = "Forward the traffic between a cluster's nodes. \"up\" starts it.")
    static final class Proxy extends ClusterAction {
        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.serveLinks();
        }
    }
}

package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "down",
        description = "Stop the nodes, and keep their data.",
        footer = {"  ebb cluster down", "  ebb cluster down --dir /tmp/trial"})
final class DownCommand extends ClusterAction {
    @Override
    void applyTo(Cluster cluster) throws IOException {
        System.out.println(
                cluster.down()
                        ? "The cluster is down. Its data stays in " + cluster.folder()
                        : "No cluster is running in " + cluster.folder());
    }
}

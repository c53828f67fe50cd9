package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.Node;
import dev.ebb.lab.cluster.NodeStatus;
import dev.ebb.lab.text.Table;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        description = "Show each node's role, replication offset, lag and keys.",
        footer = {"  ebb cluster status", "  ebb cluster status --dir /tmp/trial"})
final class StatusCommand implements Callable<Integer> {
    @Mixin
    FolderOption folder = new FolderOption();

    @Override
    public Integer call() throws IOException {
        Cluster cluster = folder.cluster();
        List<NodeStatus> statuses = NodeStatus.of(cluster.nodes());
        if (statuses.isEmpty()) {
            System.out.println(
                    "No cluster is running in " + cluster.folder() + ". Start one with: " + folder.commandLine("up"));
            return ExitCode.SOFTWARE;
        }
        Table table = new Table().row("NODE", "ADDRESS", "PID", "ROLE", "OFFSET", "LAG (BYTES)", "KEYS");
        for (NodeStatus status : statuses) {
            Node node = status.node();
            table.row(
                    node.name(),
                    node.address(),
                    status.state() == NodeStatus.State.DOWN ? "-" : Long.toString(node.pid()),
                    status.state().name().toLowerCase(Locale.ROOT),
                    figure(status.offset()),
                    figure(status.lagBytes()),
                    figure(status.keys()));
        }
        System.out.print(table);
        return statuses.stream().allMatch(NodeStatus::isHealthy) ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static String figure(OptionalLong number) {
        return number.isPresent() ? Long.toString(number.getAsLong()) : "-";
    }
}

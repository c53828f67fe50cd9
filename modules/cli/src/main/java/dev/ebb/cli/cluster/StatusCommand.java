package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterStatus;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show each node's role, offset, lag and keys, and the faults.",
        footer = {"  ebb cluster status", "  ebb cluster status --json --dir /tmp/trial"})
final class StatusCommand implements Callable<Integer> {
    @Option(names = "--json", description = "Print one JSON object.")
    boolean wantsJson;

    @Mixin
    FolderOption folder = new FolderOption();

    @Override
    public Integer call() throws IOException {
        Cluster cluster = folder.cluster(System.err::println);
        ClusterStatus status = cluster.status();
        if (wantsJson) {
            System.out.println(StatusJson.of(status));
        } else if (status.nodes().isEmpty()) {
            System.out.println(
                    "No cluster is running in " + cluster.folder() + ". Start one with: " + folder.commandLine("up"));
        } else {
            System.out.print(StatusText.of(status, folder));
        }
        return status.isHealthy() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}

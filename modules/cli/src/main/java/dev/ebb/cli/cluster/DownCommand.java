package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "down",
        description = "Stop the nodes, and keep their data.",
        footer = {"  ebb cluster down", "  ebb cluster down --dir /tmp/trial"})
final class DownCommand implements Callable<Integer> {
    @Mixin
    FolderOption folder = new FolderOption();

    @Override
    public Integer call() throws IOException {
        Cluster cluster = folder.cluster();
        System.out.println(
                cluster.down() == 0
                        ? "No cluster is running in " + cluster.folder()
                        : "The cluster is down. Its data stays in " + cluster.folder());
        return ExitCode.OK;
    }
}

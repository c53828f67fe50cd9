package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** A subcommand that does one thing to a cluster, which reports what happened. */
abstract class ClusterAction implements Callable<Integer> {
    @Mixin
    FolderOption folder = new FolderOption();

    abstract void applyTo(Cluster cluster) throws IOException;

    @Override
    public final Integer call() throws IOException {
        applyTo(folder.cluster(System.out::println));
        return ExitCode.OK;
    }
}

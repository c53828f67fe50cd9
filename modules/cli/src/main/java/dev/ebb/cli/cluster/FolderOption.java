package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that says which cluster a subcommand means. */
final class FolderOption {
    @Option(
            names = "--dir",
            paramLabel = "FOLDER",
            description = "The cluster's data and logs (default: data/cluster in the checkout).")
    @Nullable
    Path folder;

    Cluster cluster() {
        return new Cluster(folder != null ? folder : Launcher.checkout().resolve("data/cluster"));
    }

    /** The command line that runs another subcommand on the same cluster. */
    String commandLine(String subcommand) {
        return Launcher.commandLine(
                folder == null
                        ? List.of("cluster", subcommand)
                        : List.of("cluster", subcommand, "--dir", folder.toString()));
    }
}

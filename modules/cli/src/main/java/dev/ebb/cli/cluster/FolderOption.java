package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that says which cluster a subcommand means. */
public final class FolderOption {
    @Option(
            names = "--dir",
            paramLabel = "FOLDER",
            description =
                    "The folder of the cluster's data and logs (default: data/cluster in a checkout, or else ~/.local/share/ebb/cluster).")
    @Nullable
    Path folder;

    public Cluster cluster(Consumer<String> progress) {
        return new Cluster(folder != null ? folder : Launcher.dataFolder().resolve("cluster"), progress);
    }

    /** The command line that runs another subcommand on the same cluster. */
    String commandLine(String... subcommand) {
        List<String> arguments = new ArrayList<>(List.of("cluster"));
        arguments.addAll(List.of(subcommand));
        if (folder != null) {
            arguments.addAll(List.of("--dir", folder.toString()));
        }
        return Launcher.commandLine(arguments);
    }
}

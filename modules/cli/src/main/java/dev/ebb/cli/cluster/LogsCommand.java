package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.Logs;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "logs",
        description = "Print the nodes' logs.",
        footer = {"  ebb cluster logs node-2", "  ebb cluster logs --follow"})
final class LogsCommand extends ClusterAction {
    @Parameters(
            paramLabel = "NODE",
            arity = "0..1",
            description =
                    "Whose log to print, such as node-2, 2, sentinel-1 or proxy (default: all, with a name on each line).")
    @Nullable
    String name;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on printing new lines, until Ctrl-C.")
    boolean follows;

    @Override
    void applyTo(Cluster cluster) throws IOException {
        Logs logs = cluster.logs();
        List<String> names = name == null ? logs.names() : List.of(logs.name(name));
        if (follows) {
            logs.follow(names, this::print, () -> !System.out.checkError());
        } else {
            logs.readNew(names, this::print);
        }
    }

    private void print(String member, String line) {
        System.out.println(name == null ? member + " | " + line : line);
    }
}

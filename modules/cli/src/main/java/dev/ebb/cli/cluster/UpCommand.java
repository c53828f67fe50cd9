package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.cluster.Node;
import dev.ebb.lab.text.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "up",
        description = "Start the nodes, with AOF on, and wait until they are in sync.",
        footer = {
            "  ebb cluster up",
            "  ebb cluster up --replicas 1 --port 7000 --dir /tmp/trial",
            "  ebb cluster up --maxmemory 100mb --maxmemory-policy allkeys-lru"
        })
final class UpCommand implements Callable<Integer> {
    private static final int DEFAULT_PORT = 6379;

    @Option(names = "--replicas", paramLabel = "N", description = "How many replicas (default: ${DEFAULT-VALUE}).")
    int replicas = 2;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The primary's port; replicas take the next ones (default: ${DEFAULT-VALUE}).")
    int port = DEFAULT_PORT;

    @Mixin
    FolderOption folder = new FolderOption();

    @Parameters(paramLabel = "--DIRECTIVE VALUE", description = "Server directives, for every node.")
    List<String> directives = List.of();

    @Override
    public Integer call() throws IOException {
        Cluster cluster = folder.cluster();
        var plan = new ClusterPlan(Launcher.serverCommand(), port, replicas, directives);
        List<Node> nodes = cluster.up(plan, System.err::println);

        var addresses = new Table();
        for (Node node : nodes) {
            addresses.row("", node.name(), node.port() == port ? "primary" : "replica", node.address());
        }
        System.out.println("The cluster is up. Its data and logs are in " + cluster.folder() + "\n\n" + addresses);
        System.out.println("Try:\n" + firstSteps());
        if (replicas > 0) {
            System.out.println("See a replica serve an expired key until the primary deletes it:\n" + expiredRead());
        }
        System.out.println("Stop it, keeping the data:\n  " + folder.commandLine("down"));
        return ExitCode.OK;
    }

    private Table firstSteps() {
        return new Table()
                .row("", cli(port, "SET greeting hello EX 60"))
                .row("", cli(port + replicas, "GET greeting"))
                .row("", folder.commandLine("status"));
    }

    private Table expiredRead() {
        return new Table()
                .row("", cli(port, "CONFIG SET expire-strategy lazy"), "# only a touch expires a key")
                .row("", cli(port, "SET code 1234 PX 10"))
                .row("", cli(port + 1, "GET code"), "# expired, yet 1234")
                .row("", cli(port, "GET code"), "# nil: the primary sends DEL")
                .row("", cli(port + 1, "GET code"), "# nil")
                .row("", cli(port, "CONFIG SET expire-strategy periodic"));
    }

    private static String cli(int nodePort, String command) {
        List<String> arguments = new ArrayList<>(List.of("cli"));
        if (nodePort != DEFAULT_PORT) {
            arguments.addAll(List.of("-p", Integer.toString(nodePort)));
        }
        return Launcher.commandLine(arguments) + " " + command;
    }
}

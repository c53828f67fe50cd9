package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.ClusterStatus;
import dev.ebb.lab.cluster.Roster;
import dev.ebb.lab.cluster.Sentinels;
import dev.ebb.lab.rig.ServerProgram;
import dev.ebb.lab.text.TextTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "up",
        description = "Start the nodes, with AOF on, and wait until they are in sync.",
        footer = {
            "  ebb cluster up",
            "  ebb cluster up --sentinel",
            "  ebb cluster up --consensus",
            "  ebb cluster up --shards 3",
            "  ebb cluster up --replicas 1 --port 7000 --dir /tmp/trial",
            "  ebb cluster up --maxmemory 100mb --maxmemory-policy allkeys-lru"
        })
final class UpCommand implements Callable<Integer> {
    private static final int DEFAULT_PORT = 6379;

    @Mixin
    ShapeOptions shape = new ShapeOptions();

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The port of node-1. The other nodes take the ports after it (default: ${DEFAULT-VALUE}).")
    int port = DEFAULT_PORT;

    @Mixin
    FolderOption folder = new FolderOption();

    @Override
    public Integer call() throws IOException {
        Cluster cluster = folder.cluster(System.err::println);
        cluster.up(shape.plan(new ServerProgram(Launcher.serverCommand(), true), port));
        ClusterStatus status = cluster.status();
        System.out.println("The cluster is up. Its data and logs are in " + cluster.folder() + "\n");
        if (status.roster().isSharded()) {
            introduceShards(status);
        } else {
            introduceReplicas(status);
        }
        System.out.println("Stop it, keeping the data:\n  " + folder.commandLine("down"));
        return ExitCode.OK;
    }

    private void introduceShards(ClusterStatus status) {
        System.out.println(StatusText.of(status, folder));
        System.out.println("Try:\n"
                + new TextTable()
                        .row("", "redis-cli -c -p " + port + " SET greeting hello")
                        .row("", folder.commandLine("add-shard"))
                        .row("", folder.commandLine("status")));
    }

    private void introduceReplicas(ClusterStatus status) {
        ClusterProcess primary = status.roster().member(status.primary());
        ClusterProcess replica = status.roster().nodes().stream()
                .filter(node -> !node.equals(primary))
                .findFirst()
                .orElse(primary);
        System.out.println(addresses(status.roster(), primary));
        System.out.println("Try:\n" + firstSteps(primary.port(), replica.port()));
        if (shape.replicas > 0) {
            System.out.println("See a replica serve an expired key until the primary deletes it:\n"
                    + expiredRead(primary.port(), replica.port()));
        }
    }

    private static TextTable addresses(Roster roster, ClusterProcess primary) {
        var table = new TextTable();
        for (ClusterProcess node : roster.nodes()) {
            List<String> cells = new ArrayList<>(
                    List.of("", node.name(), node.equals(primary) ? "primary" : "replica", node.address()));
            node.metricsPort().ifPresent(port -> cells.add("metrics on port " + port));
            table.row(cells.toArray(String[]::new));
        }
        for (ClusterProcess sentinel : roster.sentinels()) {
            table.row("", sentinel.name(), "watches '" + Sentinels.GROUP + "'", sentinel.address());
        }
        return table;
    }

    private TextTable firstSteps(int primary, int replica) {
        return new TextTable()
                .row("", cli(primary, "SET greeting hello EX 60"))
                .row("", cli(replica, "GET greeting"))
                .row("", folder.commandLine("status"));
    }

    private static TextTable expiredRead(int primary, int replica) {
        return new TextTable()
                .row("", cli(primary, "CONFIG SET expire-strategy lazy"), "# only a touch expires a key")
                .row("", cli(primary, "SET code 1234 PX 10"))
                .row("", cli(replica, "GET code"), "# expired, yet 1234")
                .row("", cli(primary, "GET code"), "# nil: the primary sends DEL")
                .row("", cli(replica, "GET code"), "# nil")
                .row("", cli(primary, "CONFIG SET expire-strategy periodic"));
    }

    private static String cli(int nodePort, String command) {
        List<String> arguments = new ArrayList<>(List.of("cli"));
        if (nodePort != DEFAULT_PORT) {
            arguments.addAll(List.of("-p", Integer.toString(nodePort)));
        }
        return Launcher.commandLine(arguments) + " " + command;
    }
}

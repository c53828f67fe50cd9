package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.ClusterStatus;
import dev.ebb.lab.cluster.Roster;
import dev.ebb.lab.cluster.Sentinels;
import dev.ebb.lab.text.TextTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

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

    @Option(names = "--replicas", paramLabel = "N", description = "How many replicas (default: ${DEFAULT-VALUE}).")
    int replicas = 2;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The port of node-1. The other nodes take the ports after it (default: ${DEFAULT-VALUE}).")
    int port = DEFAULT_PORT;

    @Option(names = "--sentinel", description = "Add three Sentinels. Needs Redis or Valkey on PATH.")
    boolean wantsSentinels;

    @Option(names = "--consensus", description = "Form a Raft group, which fails over by itself and loses nothing.")
    boolean wantsConsensus;

    @Option(
            names = "--shards",
            paramLabel = "N",
            description = "Form so many Raft groups, each with --replicas, and share the slots among them.")
    @Nullable
    Integer shards;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Mixin
    FolderOption folder = new FolderOption();

    @Parameters(paramLabel = "--DIRECTIVE VALUE", description = "Server directives, for every node.")
    List<String> directives = List.of();

    @Override
    public Integer call() throws IOException {
        Cluster cluster = folder.cluster(System.err::println);
        Path sentinel = wantsSentinels ? Sentinels.findProgram(System.getenv().getOrDefault("PATH", "")) : null;
        var programs = new ClusterPlan.Programs(Launcher.serverCommand(), Launcher.proxyCommand(), sentinel);
        if (shards != null && shards < 1) {
            throw new ParameterException(spec.commandLine(), "--shards must be at least 1, not " + shards);
        }
        cluster.up(new ClusterPlan(programs, port, replicas, wantsConsensus, shards == null ? 0 : shards, directives));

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
        if (replicas > 0) {
            System.out.println("See a replica serve an expired key until the primary deletes it:\n"
                    + expiredRead(primary.port(), replica.port()));
        }
    }

    private static TextTable addresses(Roster roster, ClusterProcess primary) {
        var table = new TextTable();
        for (ClusterProcess node : roster.nodes()) {
            table.row("", node.name(), node.equals(primary) ? "primary" : "replica", node.address());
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

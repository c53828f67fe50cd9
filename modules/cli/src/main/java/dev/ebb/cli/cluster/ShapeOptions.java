package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.cluster.Sentinels;
import dev.ebb.lab.rig.ServerProgram;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The options that say what a local cluster consists of. */
public final class ShapeOptions {
    @Spec(Spec.Target.MIXEE)
    CommandSpec spec = CommandSpec.create();

    @Option(names = "--replicas", paramLabel = "N", description = "How many replicas (default: ${DEFAULT-VALUE}).")
    int replicas = 2;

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

    @Option(
            names = "--metrics-port",
            paramLabel = "PORT",
            description = "The HTTP port for the metrics of node-1. The other nodes take the ports after it.")
    @Nullable
    Integer metricsPort;

    @Parameters(paramLabel = "--DIRECTIVE VALUE", description = "Server directives, for every node.")
    List<String> directives = List.of();

    public ClusterPlan plan(ServerProgram server, int firstPort) {
        if (shards != null && shards < 1) {
            throw new ParameterException(spec.commandLine(), "--shards must be at least 1, not " + shards);
        }
        Path sentinel = wantsSentinels
                ? Sentinels.findProgram(searchPath(Path.of(server.command().get(0))))
                : null;
        List<String> all = new ArrayList<>(directives);
        if (!server.isEbb()) {
            // Redis would listen on every address of the machine.
            all.addAll(List.of("--bind", Loopback.HOST));
        }
        if (metricsPort != null) {
            all.addAll(List.of("--metrics-port", metricsPort.toString()));
        }
        var programs = new ClusterPlan.Programs(server.command(), Launcher.proxyCommand(), sentinel, server.isEbb());
        return new ClusterPlan(programs, firstPort, replicas, wantsConsensus, shards == null ? 0 : shards, all);
    }

    /** A Redis that is named by its path brings its own Sentinel, in the same folder. */
    private static String searchPath(Path server) {
        String path = System.getenv().getOrDefault("PATH", "");
        return server.getParent() == null ? path : server.getParent() + File.pathSeparator + path;
    }
}

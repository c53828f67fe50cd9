package dev.ebb.cli.top;

import dev.ebb.cli.client.LoginOptions;
import dev.ebb.cli.cluster.FolderOption;
import dev.ebb.cli.options.Ranges;
import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.top.Top;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "top",
        description = "Watch throughput, latency, memory, expiry, eviction and lag, until Ctrl-C.",
        footer = {"  ebb top", "  ebb top 7000 10.0.0.2:6379 --interval 5000", "  ebb top --dir my-cluster --count 1"})
public final class TopCommand implements Callable<Integer> {
    private static final String CLEAR_SCREEN = "\033[H\033[J";
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(2);

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Parameters(
            paramLabel = "SERVER",
            description = "HOST:PORT or PORT (default: the local cluster's nodes, or else 6379).")
    List<String> servers = List.of();

    @Option(
            names = "--interval",
            paramLabel = "MS",
            description = "The time between frames (default: ${DEFAULT-VALUE}).")
    int intervalMs = 1000;

    @Option(names = "--count", paramLabel = "N", description = "Stop after so many frames.")
    int count = Integer.MAX_VALUE;

    @Mixin
    FolderOption folder = new FolderOption();

    @Mixin
    LoginOptions login = new LoginOptions();

    @Override
    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal needs Java 22; see tool-jvm.options.
    public Integer call() throws IOException, InterruptedException {
        Ranges ranges = new Ranges(spec);
        ranges.check("--interval", intervalMs, 10, 3_600_000);
        ranges.check("--count", count, 1, Integer.MAX_VALUE);
        Top top = new Top(login.connectors(servers.isEmpty() ? localServers() : servers, REPLY_TIMEOUT));
        top.nextFrame();
        for (int frame = 0; frame < count && !System.out.checkError(); frame++) {
            Thread.sleep(intervalMs);
            System.out.println((System.console() == null ? "" : CLEAR_SCREEN) + top.nextFrame());
        }
        return top.areAllAnswering() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private List<String> localServers() throws IOException {
        List<String> nodes = folder.cluster(line -> {}).roster().nodes().stream()
                .map(ClusterProcess::address)
                .toList();
        return nodes.isEmpty() ? List.of("6379") : nodes;
    }
}

package dev.ebb.cli.bench;

import dev.ebb.cli.client.LoginOptions;
import dev.ebb.cli.options.Ranges;
import dev.ebb.lab.bench.Bench;
import dev.ebb.lab.bench.BenchPlan;
import dev.ebb.lab.bench.Scores;
import dev.ebb.lab.bench.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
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
        name = "bench",
        description = "Measure the throughput and memory of empty servers, Ebb or any other, side by side.",
        footer = {
            "  ebb bench 7000",
            "  ebb bench 7000 7001 10.0.0.2:6379 --keys 5000000",
            "  ebb bench 7000 --workload set --pipeline 32 --value-size 1024 --json"
        })
public final class BenchCommand implements Callable<Integer> {
    private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(1);
    private static final long MAX_BATCH_BYTES = 1 << 28;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Parameters(
            arity = "1..*",
            paramLabel = "SERVER",
            description = "HOST:PORT or PORT. The first is compared with the best of the others.")
    List<String> servers = List.of();

    @Option(
            names = "--workload",
            paramLabel = "NAME",
            split = ",",
            description = "The workloads to run, from ${COMPLETION-CANDIDATES} (default: all).")
    List<Workload> workloads = List.of(Workload.values());

    @Option(
            names = "--pipeline",
            paramLabel = "N",
            split = ",",
            description = "Requests in flight on a connection (default: 32,1).")
    List<Integer> pipelines = List.of(32, 1);

    @Option(
            names = "--keys",
            paramLabel = "N",
            description = "How many keys each workload uses (default: ${DEFAULT-VALUE}).")
    int keys = 1_000_000;

    @Option(
            names = "--value-size",
            paramLabel = "BYTES",
            description = "The size of a value (default: ${DEFAULT-VALUE}).")
    int valueBytes = 32;

    @Option(
            names = "--connections",
            paramLabel = "N",
            description = "Connections to each server (default: ${DEFAULT-VALUE}).")
    int connections = 50;

    @Option(
            names = "--pass",
            paramLabel = "MS",
            description =
                    "How long each server runs each workload in a round, in turns of about 125 ms (default: ${DEFAULT-VALUE}).")
    int passMs = 1000;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "How many rounds are measured, after one that warms up (default: ${DEFAULT-VALUE}).")
    int rounds = 3;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean wantsJson;

    @Mixin
    LoginOptions login = new LoginOptions();

    @Override
    public Integer call() throws IOException {
        Scores scores = Bench.run(login.connectors(servers, REPLY_TIMEOUT), plan(), System.err::println);
        System.out.print(wantsJson ? scores.toJson() + "\n" : scores.toText());
        return ExitCode.OK;
    }

    private BenchPlan plan() {
        Ranges ranges = new Ranges(spec);
        pipelines.forEach(pipeline -> ranges.check("--pipeline", pipeline, 1, 10_000));
        return new BenchPlan(
                workloads,
                pipelines,
                ranges.check("--keys", keys, 1, Workload.MAX_KEYS),
                ranges.check("--value-size", valueBytes, 0, MAX_BATCH_BYTES / Collections.max(pipelines)),
                ranges.check("--connections", connections, 1, 50_000),
                Duration.ofMillis(ranges.check("--pass", passMs, 1, 3_600_000)),
                ranges.check("--rounds", rounds, 1, 1000));
    }
}

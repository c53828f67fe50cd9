package dev.ebb.lab.bench;

import dev.ebb.lab.client.Client;
import dev.ebb.lab.client.Connector;
import dev.ebb.lab.client.Info;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One server under measurement. It has to be empty, and is left so. */
final class BenchTarget implements Closeable {
    private static final int FILL_BYTES = 16 * 1024;
    private static final int KEYS_PER_DELETE = 1000;

    private final List<Workload> filled = new ArrayList<>();
    private final Connector server;
    private final BenchPlan plan;
    private final Scores scores;
    private final Client control;
    private final LoadGenerator load;

    BenchTarget(Connector server, BenchPlan plan, Scores scores) throws IOException {
        this.server = server;
        this.plan = plan;
        this.scores = scores;
        control = server.connect();
        load = new LoadGenerator(server, plan.valueBytes());
    }

    /** Writes every workload's keys. The growth of memory during the first workload gives the bytes per key. */
    void fill() throws IOException {
        long keys = control.info().keys();
        if (keys > 0) {
            throw new IOException(server.address() + " holds " + keys
                    + " keys. A benchmark could overwrite or evict them, so it needs an empty server");
        }
        load.connect(plan.connections());
        for (Workload workload : plan.fillers()) {
            Info before = control.info();
            filled.add(workload);
            load.run(
                    workload,
                    1 + FILL_BYTES / (plan.valueBytes() + 64),
                    IntStream.range(0, plan.keys()).iterator(),
                    () -> false);
            Info after = control.info();
            if (filled.size() == 1 && after.has("used_memory_rss")) {
                add(
                        workload + ".bytes_per_key",
                        false,
                        (double) (after.number("used_memory_rss") - before.number("used_memory_rss")) / plan.keys());
            }
        }
    }

    /** @param round 0 to warm up */
    void run(BenchPlan.Case test, int round) throws IOException {
        Info before = control.info("cpu");
        long startNanos = System.nanoTime();
        long commands = load.run(
                test.workload(),
                test.pipeline(),
                new SplittableRandom(round).ints(0, plan.keys()).iterator(),
                () -> System.nanoTime() - startNanos >= plan.pass().toNanos());
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        if (round == 0) {
            return;
        }
        add(test.name() + ".per_second", true, commands / seconds);
        double cpuSeconds = before.has("used_cpu_sys") ? control.info("cpu").cpuSeconds() - before.cpuSeconds() : 0;
        if (cpuSeconds > 0) {
            add(test.name() + ".per_cpu_second", true, commands / cpuSeconds);
        }
    }

    /** Deletes its keys by name, as someone else may have written others meanwhile. */
    @Override
    public void close() throws IOException {
        try (control;
                load) {
            for (Workload workload : filled) {
                for (int first = 0; first < plan.keys(); first += KEYS_PER_DELETE) {
                    Stream<String> keys = IntStream.range(first, Math.min(plan.keys(), first + KEYS_PER_DELETE))
                            .mapToObj(workload::key);
                    control.call(Stream.concat(Stream.of("DEL"), keys).toArray(String[]::new));
                }
            }
        }
    }

    private void add(String figure, boolean isMoreBetter, double value) {
        scores.add(new Scores.Figure(figure, isMoreBetter), server.address(), value);
    }
}

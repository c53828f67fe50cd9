package dev.ebb.lab.bench;

import dev.ebb.client.Client;
import dev.ebb.client.Connector;
import dev.ebb.client.Info;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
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
                        0,
                        (double) (after.number("used_memory_rss") - before.number("used_memory_rss")) / plan.keys());
            }
        }
    }

    /** @param round 0 to warm up */
    Pass beginPass(BenchPlan.Case test, int round) throws IOException {
        return new Pass(test, round);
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

    private void add(String figure, boolean isMoreBetter, int round, double value) {
        scores.add(new Scores.Figure(figure, isMoreBetter), server.address(), round, value);
    }

    /** One workload's turns in one round. They are scored together, as a server may count CPU time in steps of 10 ms. */
    final class Pass {
        private final BenchPlan.Case test;
        private final int round;
        private final PrimitiveIterator.OfInt keys;
        private final Info before;
        private long commands;
        private long nanos;

        private Pass(BenchPlan.Case test, int round) throws IOException {
            this.test = test;
            this.round = round;
            keys = new SplittableRandom(round).ints(0, plan.keys()).iterator();
            before = control.info("cpu");
        }

        void takeTurn() throws IOException {
            long turnNanos = plan.turn().toNanos();
            long startNanos = System.nanoTime();
            commands +=
                    load.run(test.workload(), test.pipeline(), keys, () -> System.nanoTime() - startNanos >= turnNanos);
            nanos += System.nanoTime() - startNanos;
        }

        void end() throws IOException {
            if (round == 0) {
                return;
            }
            add(test.name() + ".per_second", true, round, commands / (nanos / 1e9));
            double cpuSeconds = before.has("used_cpu_sys") ? control.info("cpu").cpuSeconds() - before.cpuSeconds() : 0;
            if (cpuSeconds > 0) {
                add(test.name() + ".per_cpu_second", true, round, commands / cpuSeconds);
            }
        }
    }
}

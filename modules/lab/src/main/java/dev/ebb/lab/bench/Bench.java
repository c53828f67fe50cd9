package dev.ebb.lab.bench;

import dev.ebb.lab.client.Connector;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Measures the servers in alternating rounds, so that a slow spell of the machine affects them all alike. */
public final class Bench {
    private Bench() {}

    public static Scores run(List<? extends Connector> servers, BenchPlan plan, Consumer<String> progress)
            throws IOException {
        Scores scores = new Scores(servers.stream().map(Connector::address).toList());
        List<BenchTarget> targets = new ArrayList<>();
        try (Closeable cleanUp = () -> targets.forEach(target -> close(target, progress))) {
            for (Connector server : servers) {
                BenchTarget target = new BenchTarget(server, plan, scores);
                targets.add(target);
                progress.accept("Filling " + server.address());
                target.fill();
            }
            for (int round = 0; round <= plan.rounds(); round++) {
                progress.accept(round == 0 ? "Warming up" : "Round " + round + " of " + plan.rounds());
                for (BenchTarget target : targets) {
                    for (BenchPlan.Case test : plan.cases()) {
                        target.run(test, round);
                    }
                }
            }
        }
        return scores;
    }

    private static void close(BenchTarget target, Consumer<String> progress) {
        try {
            target.close();
        } catch (IOException e) {
            progress.accept("Keys named bench:* may be left: " + e.getMessage());
        }
    }
}

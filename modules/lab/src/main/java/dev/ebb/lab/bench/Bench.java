package dev.ebb.lab.bench;

import dev.ebb.client.Connector;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Measures the servers in short, alternating turns, so that a slow spell of the machine affects them all alike. */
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
                for (BenchPlan.Case test : plan.cases()) {
                    runPass(targets, test, round, plan.turnsPerPass());
                }
            }
        }
        return scores;
    }

    private static void runPass(List<BenchTarget> targets, BenchPlan.Case test, int round, int turns)
            throws IOException {
        List<BenchTarget.Pass> passes = new ArrayList<>();
        for (BenchTarget target : targets) {
            passes.add(target.beginPass(test, round));
        }
        for (int turn = 0; turn < turns; turn++) {
            for (BenchTarget.Pass pass : passes) {
                pass.takeTurn();
            }
        }
        for (BenchTarget.Pass pass : passes) {
            pass.end();
        }
    }

    private static void close(BenchTarget target, Consumer<String> progress) {
        try {
            target.close();
        } catch (IOException e) {
            progress.accept("Keys named bench:* may be left: " + e.getMessage());
        }
    }
}

package dev.ebb.lab.bench;

import dev.ebb.lab.client.Connector;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Measures servers in turns, so that a slow spell of the machine falls on all alike. */
public final class Bench {
    private Bench() {}

    public static Scores run(List<? extends Connector> servers, Plan plan, Consumer<String> progress)
            throws IOException {
        Scores scores = new Scores(servers.stream().map(Connector::address).toList());
        List<Subject> subjects = new ArrayList<>();
        try (Closeable cleanUp = () -> subjects.forEach(subject -> close(subject, progress))) {
            for (Connector server : servers) {
                Subject subject = new Subject(server, plan, scores);
                subjects.add(subject);
                progress.accept("Filling " + server.address());
                subject.fill();
            }
            for (int round = 0; round <= plan.rounds(); round++) {
                progress.accept(round == 0 ? "Warming up" : "Round " + round + " of " + plan.rounds());
                for (Subject subject : subjects) {
                    for (Plan.Case test : plan.cases()) {
                        subject.run(test, round);
                    }
                }
            }
        }
        return scores;
    }

    private static void close(Subject subject, Consumer<String> progress) {
        try {
            subject.close();
        } catch (IOException e) {
            progress.accept("Keys named bench:* may be left: " + e.getMessage());
        }
    }
}

package dev.ebb.lab.bench;

import java.time.Duration;
import java.util.List;

/**
 * What a benchmark runs on each server: a pass of every workload at every pipeline depth, once to warm up and once a
 * round. A pass is cut into turns, and the servers alternate after each.
 */
public record BenchPlan(
        List<Workload> workloads,
        List<Integer> pipelines,
        int keys,
        int valueBytes,
        int connections,
        Duration pass,
        int rounds) {
    /** A shared machine's speed drifts within seconds, but hardly from one such turn to the next. */
    private static final Duration USUAL_TURN = Duration.ofMillis(125);

    record Case(Workload workload, int pipeline) {
        String name() {
            return workload + "_p" + pipeline;
        }
    }

    int turnsPerPass() {
        return (int) Math.max(1, pass.dividedBy(USUAL_TURN));
    }

    Duration turn() {
        return pass.dividedBy(turnsPerPass());
    }

    List<Case> cases() {
        return pipelines.stream()
                .distinct()
                .flatMap(pipeline -> workloads.stream().distinct().map(workload -> new Case(workload, pipeline)))
                .toList();
    }

    List<Workload> fillers() {
        return workloads.stream().map(Workload::filler).distinct().toList();
    }
}

package dev.ebb.lab.bench;

import java.time.Duration;
import java.util.List;

/** What a benchmark runs on each server: every workload at every pipeline depth, once to warm up and once a round. */
public record BenchPlan(
        List<Workload> workloads,
        List<Integer> pipelines,
        int keys,
        int valueBytes,
        int connections,
        Duration pass,
        int rounds) {
    record Case(Workload workload, int pipeline) {
        String name() {
            return workload + "_p" + pipeline;
        }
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

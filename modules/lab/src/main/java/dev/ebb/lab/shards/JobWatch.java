package dev.ebb.lab.shards;

import dev.ebb.base.slots.HashSlots;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Follows one job to its end, and tells of its progress. The job runs in the cluster, and goes on without this. */
final class JobWatch {
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);

    private final MapClient map;
    private final NodeCalls nodes;
    private final Consumer<String> progress;
    private final long number;
    private String lastReport = "";
    private long reportedNanos = System.nanoTime();
    private long advancedNanos = System.nanoTime();
    private int slotsLeft = HashSlots.COUNT;
    private long keysSent;

    JobWatch(MapClient map, NodeCalls nodes, Consumer<String> progress, long number) {
        this.map = map;
        this.nodes = nodes;
        this.progress = progress;
        this.number = number;
    }

    /**
     * Returns the job as it has ended, or nothing if a later one has taken its place in the map.
     *
     * @throws ShardsException if it has a problem, and has got no further within the patience
     */
    Optional<JobStatus> awaitEnd() throws IOException {
        while (true) {
            ShardsStatus status = read();
            if (status.lastJobNumber() > number) {
                return Optional.empty();
            }
            // A deposed leader may not know of the job.
            if (status.lastJobNumber() == number) {
                if (!status.isBusy()) {
                    return status.job();
                }
                observe(status, status.job().orElseThrow());
            }
            NodeCalls.pause();
        }
    }

    private ShardsStatus read() throws IOException {
        try {
            return map.read();
        } catch (ShardsException e) {
            throw new ShardsException(e.getMessage() + ". Job " + number + " goes on when shard 0 is back");
        }
    }

    private void observe(ShardsStatus status, JobStatus job) throws ShardsException {
        long nowNanos = System.nanoTime();
        String problem = problemOf(status, job);
        long sent = status.move().map(MoveStatus::keysSent).orElse(0L);
        if (problem.isEmpty() || job.slotsLeft() < slotsLeft || sent > keysSent) {
            advancedNanos = nowNanos;
        }
        slotsLeft = job.slotsLeft();
        keysSent = sent;
        if (nodes.isOutOfPatience(advancedNanos)) {
            throw new ShardsException("job " + number + " is stuck: " + problem + ". "
                    + (job.isRunning()
                            ? "It goes on by itself when it can, unless you run `ebb shards cancel`"
                            : "It is cancelled, but its last move can end only when that is mended"));
        }
        String report = "Job " + job.describe()
                + status.move().map(move -> "; " + move.describe()).orElse("")
                + (problem.isEmpty() ? "" : "; " + problem);
        if (!report.equals(lastReport) && nowNanos - reportedNanos >= REPORT_INTERVAL.toNanos()) {
            progress.accept(report);
            lastReport = report;
            reportedNanos = nowNanos;
        }
    }

    private static String problemOf(ShardsStatus status, JobStatus job) {
        if (job.problem().isEmpty()) {
            return "";
        }
        return status.shards().stream()
                        .filter(shard -> !shard.isUp())
                        .map(shard -> "shard " + shard.number() + " is down; ")
                        .collect(Collectors.joining())
                + job.problem();
    }
}

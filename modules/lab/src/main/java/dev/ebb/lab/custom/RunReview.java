package dev.ebb.lab.custom;

import dev.ebb.lab.cluster.Folders;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.judge.Judgement;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What follows once the clients have ended: their history is judged, and the run's temporary folder goes. */
record RunReview(CustomPlan plan, Path folder, ClientFleet clients, RunNotes notes) {
    /** Lines whose times are further than this from the run's cannot be in Unix time. */
    private static final long CLOCK_TOLERANCE_MS = 3_600_000;

    /** @param observed more for the timeline, in Unix time */
    Judgement judge(ScheduleRunner runner, Duration length, List<Event> observed) throws IOException {
        clients.review(notes);
        Path history = Objects.requireNonNullElse(plan.history(), folder.resolve("history"));
        Judgement judgement =
                new ClientHistory(history, clients.isFlooded() ? List.of() : clients.runs(), notes).judge();
        long startMs = startOnClientsClock(judgement, runner.originMs());
        List<Judgement.Mark> marks =
                new ArrayList<>(FaultMarks.of(runner.records(), startMs, startMs + length.toMillis()));
        long shiftMs = startMs - runner.originMs();
        observed.forEach(event -> marks.add(new Judgement.Mark(
                event.actor(),
                event.kind(),
                event.subject(),
                event.startUs() / 1000 + shiftMs,
                event.endUs() / 1000 + shiftMs)));
        return judgement.ofRun(marks, notes.doubts());
    }

    private long startOnClientsClock(Judgement judgement, long unixMs) {
        long firstMs = judgement.operations().stream()
                .mapToLong(operation -> Math.floorDiv(operation.startUs(), 1000))
                .min()
                .orElse(unixMs);
        if (Math.abs(firstMs - unixMs) <= CLOCK_TOLERANCE_MS + plan.duration().toMillis()) {
            return unixMs;
        }
        notes.note(
                "The clients' times are not Unix milliseconds, so the timeline takes their first operation for the start of the run.");
        return firstMs;
    }

    /** Keeps the logs first, if the plan asks for them. */
    void deleteFolder() throws IOException {
        try {
            Path logs = plan.logs();
            if (logs != null && Files.exists(folder)) {
                copyLogsTo(logs);
            }
        } finally {
            Folders.delete(folder);
        }
    }

    private void copyLogsTo(Path logs) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.{log,jsonl}")) {
            for (Path file : files) {
                Files.copy(file, logs.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }
}

package dev.ebb.lab.custom;

import dev.ebb.lab.cluster.Signal;
import dev.ebb.lab.judge.Judgement;
import dev.ebb.lab.live.WatchedDeployment;
import dev.ebb.lab.schedule.ScheduleStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Runs the user's clients on an existing deployment. The operator causes its faults, and a schedule only the clients'. */
public final class CustomDrillAgainst {
    private CustomDrillAgainst() {}

    /**
     * @param isStopped ends the run early. It is still judged.
     * @throws IOException if the run cannot start, or a client prints a bad line
     */
    public static CustomResult run(
            CustomPlan plan, WatchedDeployment deployment, Consumer<String> progress, BooleanSupplier isStopped)
            throws IOException {
        Path folder = Files.createTempDirectory("ebb-drill-");
        var clients = new ClientFleet(plan, folder);
        var notes = new RunNotes();
        var review = new RunReview(plan, folder, clients, notes);
        var runner = new ScheduleRunner(plan, clients, new ClientActions(plan, deployment, clients), isStopped);
        try {
            Duration length;
            WatchedDeployment.Summary summary;
            try {
                progress.accept(
                        "Keys go under " + deployment.keyPrefix() + ". Cause the failover once the clients are running."
                                + " Ctrl-C ends the drill early, and it still judges.");
                runner.run(notes, progress);
                length = runner.elapsed();
            } finally {
                clients.close();
                summary = deployment.finish();
            }
            summary.notes().forEach(notes::note);
            notes.note(
                    summary.failovers() > 0
                            ? "Failovers seen: " + summary.failovers() + ". Another one may go differently."
                            : "No failover was seen, so the verdict says nothing about failovers.");
            // As in the ready-made drills, one failover that went well is never called safe.
            Judgement judgement = review.judge(runner, length, deployment.changes())
                    .limitedTo(summary.failovers() > 0 ? "no violation" : "no violation, but no failover was seen");
            return new CustomResult(plan, runner.records(), notes.notes(), judgement, summary);
        } finally {
            review.deleteFolder();
        }
    }

    private record ClientActions(CustomPlan plan, WatchedDeployment deployment, ClientFleet clients)
            implements StepActions {
        @Override
        public void startClients() throws IOException {
            for (int number = 1; number <= plan.clients(); number++) {
                start(ScheduleStep.clientName(number));
            }
        }

        @Override
        public List<String> resolve(ScheduleStep step) {
            return step.targets();
        }

        @Override
        public void apply(ScheduleStep step, List<String> names) throws IOException {
            for (String client : names) {
                switch (step.verb()) {
                    case KILL -> clients.signal(client, Signal.KILL);
                    case PAUSE -> clients.signal(client, Signal.STOP);
                    case RESUME -> clients.signal(client, Signal.CONT);
                    case RESTART -> {
                        clients.stop(client);
                        start(client);
                    }
                    default -> throw new IllegalArgumentException("'" + step + "' needs the drill's own servers");
                }
            }
        }

        private void start(String client) throws IOException {
            clients.start(client, ClientEnvironment.of(deployment).variables(plan, client));
        }
    }
}

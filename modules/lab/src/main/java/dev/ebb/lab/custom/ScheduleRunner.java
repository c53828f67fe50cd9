package dev.ebb.lab.custom;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterException;
import dev.ebb.lab.cluster.ClusterStatus;
import dev.ebb.lab.cluster.Polling;
import dev.ebb.lab.cluster.Signal;
import dev.ebb.lab.schedule.ScheduleStep;
import dev.ebb.lab.schedule.Verb;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Starts the clients, and takes the steps at their times. Steps run one after another, so a slow one, such as a restart,
 * holds up the next. See {@link StepRecord#dueTimeOf}.
 */
final class ScheduleRunner {
    private static final Duration READY_PATIENCE = Duration.ofMinutes(1);

    private final CustomPlan plan;
    private final Cluster cluster;
    private final ClientFleet clients;
    private final ClientLinks links;
    private final ClientEnvironment environment;
    private final TargetResolver targets;
    private final List<StepRecord> records = new ArrayList<>();
    private long originNanos;
    private long originMs;

    ScheduleRunner(CustomPlan plan, Cluster cluster, ClientFleet clients, ClientLinks links) throws IOException {
        this.plan = plan;
        this.cluster = cluster;
        this.clients = clients;
        this.links = links;
        this.environment = new ClientEnvironment(plan, links);
        this.targets = new TargetResolver(cluster);
    }

    /** Returns when the clients have ended. */
    void run(RunNotes notes, Consumer<String> progress) throws IOException {
        ClusterStatus status = cluster.status();
        for (int number = 1; number <= plan.clients(); number++) {
            String client = ScheduleStep.clientName(number);
            clients.start(client, environment.of(client, status));
        }
        if (plan.waitsForClients() && !Polling.until(clients::areReady, READY_PATIENCE)) {
            notes.doubt("not every client had printed a line after " + READY_PATIENCE.toSeconds() + " seconds");
        }
        originNanos = System.nanoTime();
        originMs = System.currentTimeMillis();
        progress.accept("The clients are running");
        List<ScheduleStep> steps = plan.schedule().steps();
        while (records.size() < steps.size() && awaitTime(dueTime(steps.get(records.size())))) {
            StepRecord done = take(steps.get(records.size()));
            records.add(done);
            progress.accept(done.toString());
            if (done.failure() != null) {
                notes.doubt("the step '" + done.step() + "' failed");
            }
        }
        for (ScheduleStep skipped : remainingSteps()) {
            if (skipped.isRepair()) {
                notes.note("The clients had ended before the step '" + skipped + "'.");
            } else if (!clients.isFlooded()) {
                notes.doubt("the clients had ended before the step '" + skipped + "'");
                break;
            }
        }
        awaitTime(elapsed().plus(plan.duration().minus(plan.schedule().lastTime())));
        clients.finish();
    }

    List<StepRecord> records() {
        return List.copyOf(records);
    }

    /** The Unix time at which the schedule's clock started. */
    long originMs() {
        return originMs;
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - originNanos);
    }

    private Duration dueTime(ScheduleStep step) {
        return records.isEmpty() ? step.time() : records.get(records.size() - 1).dueTimeOf(step);
    }

    /** Returns false as soon as there is no client left to see the faults. */
    private boolean awaitTime(Duration time) {
        return !Polling.until(this::areClientsDone, time.minus(elapsed()));
    }

    private boolean areClientsDone() {
        boolean willRestart = remainingSteps().stream()
                .anyMatch(step ->
                        step.verb() == Verb.RESTART && step.targets().stream().anyMatch(ScheduleStep::isClient));
        return clients.isClosed() || (!clients.isAnyRunning() && !willRestart);
    }

    private List<ScheduleStep> remainingSteps() {
        List<ScheduleStep> steps = plan.schedule().steps();
        return steps.subList(records.size(), steps.size());
    }

    private StepRecord take(ScheduleStep step) {
        Duration start = elapsed();
        List<String> names = List.of();
        try {
            names = targets.resolve(step);
            apply(step, names);
            return new StepRecord(step, names, start, elapsed(), null);
        } catch (IOException | ClusterException e) {
            return new StepRecord(step, names, start, elapsed(), String.valueOf(e.getMessage()));
        }
    }

    private void apply(ScheduleStep step, List<String> names) throws IOException {
        List<String> servers =
                names.stream().filter(name -> !ScheduleStep.isClient(name)).toList();
        switch (step.verb()) {
            case KILL -> signal(names, Signal.KILL, cluster::kill);
            case PAUSE -> signal(names, Signal.STOP, cluster::pause);
            case RESUME -> signal(names, Signal.CONT, cluster::resume);
            case RESTART -> {
                for (String name : names) {
                    restart(name);
                }
            }
            case PROMOTE -> {
                if (cluster.roster().isConsensus()) {
                    targets.awaitLeaderOf(names.get(0));
                }
                cluster.promote(names.get(0));
            }
            case PARTITION -> {
                // With every node on the clients' side, no link between nodes is cut.
                boolean hasOtherSide = !cluster.roster().sentinels().isEmpty()
                        || servers.size() < cluster.roster().nodes().size();
                cluster.partition(hasOtherSide || servers.equals(names) ? servers : List.of());
                links.partition(names);
            }
            case DELAY -> {
                if (names.isEmpty() || !servers.isEmpty()) {
                    cluster.delay(step.delay(), servers);
                }
                links.delay(step.delay(), names);
            }
            case HEAL -> {
                cluster.heal();
                links.heal();
            }
            case ADD_SHARD -> cluster.addShard();
        }
    }

    private interface ServerSignal {
        void sendTo(List<String> names) throws IOException;
    }

    private void signal(List<String> names, Signal signal, ServerSignal forServers) throws IOException {
        List<String> servers = new ArrayList<>();
        for (String name : names) {
            if (ScheduleStep.isClient(name)) {
                clients.signal(name, signal);
            } else {
                servers.add(name);
            }
        }
        if (!servers.isEmpty()) {
            forServers.sendTo(servers);
        }
    }

    private void restart(String name) throws IOException {
        if (ScheduleStep.isClient(name)) {
            clients.stop(name);
            clients.start(name, environment.of(name, cluster.status()));
        } else {
            cluster.restart(name);
        }
    }
}

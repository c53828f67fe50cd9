package dev.ebb.lab.custom;

import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.Signal;
import dev.ebb.lab.schedule.TimeSpans;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** The copies of the user's program. A thread watches them, because a step may keep the drill's own busy for seconds. */
final class ClientFleet {
    private static final long MAX_OUTPUT_MIB = 128;
    private static final Duration KILL_PATIENCE = Duration.ofSeconds(5);

    private final CustomPlan plan;
    private final Path folder;
    private final List<ClientRun> runs = new CopyOnWriteArrayList<>();
    private volatile boolean isClosed;
    private volatile boolean isFlooded;

    ClientFleet(CustomPlan plan, Path folder) {
        this.plan = plan;
        this.folder = folder;
        var watcher = new Thread(() -> Polling.until(this::watch, Duration.ofDays(2)), "ebb-clients");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** Every start so far, in order. */
    List<ClientRun> runs() {
        return List.copyOf(runs);
    }

    synchronized void start(String client, Map<String, String> environment) throws IOException {
        if (isClosed) {
            throw new IOException("the drill has been stopped");
        }
        int earlier = runsOf(client).size();
        Path files = folder.resolve(earlier == 0 ? client : client + "-restart-" + earlier);
        runs.add(new ClientRun(client, plan.clientCommand(), environment, files));
    }

    void signal(String client, Signal signal) throws IOException {
        ClientRun run = latestOf(client);
        if (!run.isRunning() && signal != Signal.CONT) {
            throw new IOException(client + " is not running");
        }
        if (signal == Signal.KILL) {
            kill(List.of(run));
        } else {
            run.signal(signal);
        }
    }

    void stop(String client) throws IOException {
        stop(List.of(latestOf(client)));
    }

    boolean isAnyRunning() {
        return runs.stream().anyMatch(ClientRun::isRunning);
    }

    boolean isClosed() {
        return isClosed;
    }

    boolean isFlooded() {
        return isFlooded;
    }

    /** Whether each client has either printed something or exited. */
    boolean areReady() {
        return runs.stream().allMatch(run -> run.hasPrinted() || !run.isRunning());
    }

    /** Ends the run. A client that times itself has started later than the drill's clock, so it is first let finish. */
    void finish() throws IOException {
        for (ClientRun run : runs) {
            run.signal(Signal.CONT);
        }
        Polling.until(() -> !isAnyRunning(), plan.grace());
        stop(runs);
    }

    /** Kills them all. No client can start after this. */
    synchronized void close() throws IOException {
        isClosed = true;
        kill(runs);
    }

    /** Tells what in the clients' behaviour leaves the history incomplete. */
    void review(RunNotes notes) throws IOException {
        if (isFlooded) {
            notes.doubt("the clients printed more than " + MAX_OUTPUT_MIB
                    + " MiB, so they were stopped, and nothing was judged");
            return;
        }
        for (ClientRun run : runs) {
            if (run.ending() == ClientRun.Ending.CRASHED) {
                notes.doubt(run.client() + " exited with status " + run.exitStatus());
                noteErrors(run, notes);
            } else if (run.ending() != ClientRun.Ending.KILLED
                    && runsOf(run.client()).stream().noneMatch(ClientRun::hasPrinted)) {
                notes.doubt(run.client() + " printed nothing");
                noteErrors(run, notes);
            }
            if (run.ending() == ClientRun.Ending.OVERDUE) {
                notes.note(run.client() + " was killed, as it had not exited " + TimeSpans.format(plan.grace())
                        + " after SIGTERM. Its last operation may be missing.");
            }
        }
    }

    private static void noteErrors(ClientRun run, RunNotes notes) throws IOException {
        String tail = run.errorTail();
        if (!tail.isEmpty()) {
            notes.note("The standard error of " + run.client() + " ends with:" + tail);
        }
    }

    /** Returns whether there is nothing more to watch. */
    private boolean watch() {
        try {
            for (ClientRun run : runs) {
                run.reap();
            }
            if (runs.stream().mapToLong(ClientRun::bytesPrinted).sum() > MAX_OUTPUT_MIB << 20) {
                isFlooded = true;
                close();
            }
            return isClosed;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void stop(List<ClientRun> chosen) throws IOException {
        for (ClientRun run : chosen) {
            run.signal(Signal.TERM);
            run.signal(Signal.CONT);
        }
        Polling.until(() -> chosen.stream().noneMatch(ClientRun::isRunning), plan.grace());
        kill(chosen);
    }

    private static void kill(List<ClientRun> chosen) throws IOException {
        for (ClientRun run : chosen) {
            run.signal(Signal.KILL);
        }
        Polling.until(() -> chosen.stream().noneMatch(ClientRun::isRunning), KILL_PATIENCE);
    }

    private ClientRun latestOf(String client) {
        List<ClientRun> own = runsOf(client);
        return own.get(own.size() - 1);
    }

    private List<ClientRun> runsOf(String client) {
        return runs.stream().filter(run -> run.client().equals(client)).toList();
    }
}

package dev.ebb.lab.cluster;

import dev.ebb.client.Polling;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Starts, signals and stops single members, and keeps the roster in step. The caller holds the folder's lock. */
final class Supervisor {
    private static final Duration STOP_PATIENCE = Duration.ofMinutes(1);
    private static final Duration PORT_PATIENCE = Duration.ofSeconds(2);

    private final ClusterFolder folder;
    private final Consumer<String> progress;

    Supervisor(ClusterFolder folder, Consumer<String> progress) {
        this.folder = folder;
        this.progress = progress;
    }

    /** Returns once it serves. */
    ClusterProcess start(ClusterProcess member) throws IOException {
        // A process that has just been killed may hold its port for a moment more.
        if (!Polling.until(() -> Loopback.isFree(member.port()), PORT_PATIENCE)) {
            throw new ClusterException(
                    member.name() + " needs port " + member.port() + ", which is not free. Stop what uses it.");
        }
        Launch launch = Launch.of(member, folder);
        launch.awaitServing(progress);
        return launch.member();
    }

    /**
     * Sends SIGTERM, on which a server saves its data. It never escalates to SIGKILL, because a server that keeps
     * running has failed to save.
     */
    void stop(ClusterProcess member) throws IOException {
        resume(member);
        member.handle().ifPresent(ProcessHandle::destroy);
        awaitEnd(member);
    }

    void kill(ClusterProcess member) {
        member.handle().ifPresent(ProcessHandle::destroyForcibly);
        awaitEnd(member);
    }

    void pause(ClusterProcess member) throws IOException {
        signal(member, Signal.STOP);
    }

    /** Harmless to a member that is not paused, and wakes one that was paused by hand. */
    ClusterProcess resume(ClusterProcess member) throws IOException {
        return signal(member, Signal.CONT);
    }

    /** Has the proxy put the folder's faults in force, first bringing it back if it is paused or dead. */
    void enforceFaults() throws IOException {
        ClusterProcess proxy = resume(folder.roster().read().member(ClusterProcess.PROXY_NAME));
        if (!ProxyProcess.reload(proxy)) {
            progress.accept("Starting the proxy again");
            kill(proxy);
            start(proxy);
        }
    }

    private ClusterProcess signal(ClusterProcess member, Signal signal) throws IOException {
        Optional<ProcessHandle> process = member.handle();
        try {
            if (process.isPresent()) {
                signal.sendTo(process.get());
            }
        } catch (IOException e) {
            // It may have ended by itself just now.
            if (member.isRunning()) {
                throw e;
            }
        }
        boolean pauses = signal == Signal.STOP;
        return pauses == member.pauseSent() ? member : folder.save(member.withPauseSent(pauses));
    }

    private void awaitEnd(ClusterProcess member) {
        if (!Polling.until(() -> !member.isRunning(), STOP_PATIENCE)) {
            throw new ClusterException(member.name() + " has not stopped after " + STOP_PATIENCE.toSeconds()
                    + " seconds. See " + folder.logOf(member.name()) + ".");
        }
    }
}

package dev.ebb.lab.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Identifies a process by its pid and its start time. A pid alone is not enough, because the OS reuses it. */
public record ProcessId(long pid, Instant started) {
    // Linux derives a start time from the time of boot, in whole seconds, which moves when the clock is corrected.
    private static final Duration CLOCK_DRIFT = Duration.ofSeconds(1);

    static ProcessId of(Process process) {
        // Only a process that has already ended has no start time.
        return new ProcessId(process.pid(), process.info().startInstant().orElse(Instant.EPOCH));
    }

    /** The process, unless it has ended. */
    Optional<ProcessHandle> find() {
        return ProcessHandle.of(pid).filter(process -> isThis(process.info()));
    }

    private boolean isThis(ProcessHandle.Info process) {
        // A zombie has no command. Zombies linger where nothing reaps orphans, as in many containers.
        return process.command().isPresent()
                && process.startInstant()
                        .filter(start -> Duration.between(start, started).abs().compareTo(CLOCK_DRIFT) <= 0)
                        .isPresent();
    }
}

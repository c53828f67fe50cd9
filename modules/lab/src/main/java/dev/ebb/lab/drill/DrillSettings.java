package dev.ebb.lab.drill;

import dev.ebb.lab.rig.ServerProgram;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * What the user may choose. A drill that has no use for one ignores it.
 *
 * @param program the server that the user has chosen
 * @param ebb Ebb itself, which may be the same
 * @param delay how long the links between nodes delay each direction
 * @param ttl the lifetime of keys and the lease of locks, or empty for the drill's own
 * @param sizePercent scales a drill's keys and durations
 * @param failures how many times a consensus variant, or reshard, makes its leader fail
 * @param from a folder of the user's own files
 */
public record DrillSettings(
        ServerProgram program,
        ServerProgram ebb,
        Duration delay,
        Optional<Duration> ttl,
        int clients,
        long seed,
        int sizePercent,
        int failures,
        Optional<Path> from) {
    public int scaled(int usual) {
        return (int) Math.max(1, (long) usual * sizePercent / 100);
    }

    public Duration scaled(Duration usual) {
        return usual.multipliedBy(sizePercent).dividedBy(100);
    }

    public DrillSettings withDefaultTtl(Duration usual) {
        return new DrillSettings(
                program, ebb, delay, Optional.of(ttl.orElse(usual)), clients, seed, sizePercent, failures, from);
    }

    /** Long enough for a round trip over a delayed link, on a busy machine. */
    public Duration replyTimeout() {
        return delay.multipliedBy(8).plusSeconds(1);
    }
}

package dev.ebb.lab.custom;

import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.schedule.Schedule;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a custom drill runs.
 *
 * @param cluster its ports are chosen anew. A run on an existing deployment ignores it.
 * @param clientCommand a command line for the shell
 * @param grace how long the clients have to exit at the end: first by themselves, and then again after SIGTERM
 * @param waitsForClients whether the schedule's clock starts only when every client has printed a line
 * @param history where to keep the clients' lines
 * @param logs a folder in which to keep the servers' logs and the clients' output
 */
public record CustomPlan(
        ClusterPlan cluster,
        Schedule schedule,
        String clientCommand,
        int clients,
        long seed,
        Duration duration,
        Duration grace,
        boolean waitsForClients,
        @Nullable Path history,
        @Nullable Path logs) {}

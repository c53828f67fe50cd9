package dev.ebb.cli.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.lab.cluster.ClusterPlan;
import dev.ebb.lab.schedule.RandomSchedule;
import dev.ebb.lab.schedule.Schedule;
import dev.ebb.lab.schedule.ScheduleException;
import dev.ebb.lab.schedule.ScheduleParser;
import dev.ebb.lab.schedule.ScheduleStep;
import dev.ebb.lab.schedule.TimeSpans;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which faults a custom drill causes, and how long it runs. */
final class ScheduleOptions {
    private static final Duration SEEDED_RUN = Duration.ofSeconds(30);
    private static final Duration RUN_ON_DEPLOYMENT = Duration.ofMinutes(1);
    private static final int MAX_SCHEDULE_BYTES = 1 << 20;

    @Option(
            names = "--schedule",
            paramLabel = "FILE",
            description = "The faults, in lines such as '2s partition primary'.")
    @Nullable
    Path file;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description =
                    "Makes up the schedule if none is given, and is passed to the clients (default: ${DEFAULT-VALUE}).")
    long seed = 1;

    @Option(names = "--print-schedule", description = "Print the schedule, and start nothing.")
    boolean wantsOnlySchedule;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = SpanConverter.class,
            description = "The length of the run, in seconds or as in 2m (default: until 5s after the last step).")
    @Nullable
    Duration duration;

    /** For the drill's own servers: the schedule in the file, or else one that is made up from the seed. */
    Schedule forCluster(ClusterPlan cluster, int clients) throws IOException {
        if (file != null) {
            return read(file, cluster, clients);
        }
        Duration length = Objects.requireNonNullElse(duration, SEEDED_RUN);
        if (length.compareTo(RandomSchedule.SHORTEST_RUN) < 0) {
            throw new IOException("a schedule from a seed needs a --duration of at least "
                    + TimeSpans.format(RandomSchedule.SHORTEST_RUN));
        }
        return RandomSchedule.of(seed, length, cluster, clients);
    }

    /** On an existing deployment the operator causes the servers' faults, so a schedule may act only on clients. */
    Schedule forDeployment(ClusterPlan cluster, int clients) throws IOException {
        Schedule schedule = file == null ? new Schedule(List.of()) : read(file, cluster, clients);
        for (ScheduleStep step : schedule.steps()) {
            if (!step.actsOnlyOnClients()) {
                throw new IOException(
                        "with --against, a schedule can only kill, pause, resume and restart clients, and not '" + step
                                + "'");
            }
        }
        return schedule;
    }

    Duration lengthOfRun(Schedule schedule, boolean isOnDeployment) throws IOException {
        if (duration == null) {
            Duration length = schedule.lastTime().plus(Schedule.AFTERMATH);
            return isOnDeployment ? Collections.max(List.of(length, RUN_ON_DEPLOYMENT)) : length;
        }
        if (duration.compareTo(schedule.lastTime()) < 0) {
            throw new IOException(
                    "--duration ends the run before the last step, at " + TimeSpans.format(schedule.lastTime()));
        }
        return duration;
    }

    private static Schedule read(Path file, ClusterPlan cluster, int clients) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + " is a folder, not a schedule");
        }
        try (InputStream input = Files.newInputStream(file)) {
            byte[] text = input.readNBytes(MAX_SCHEDULE_BYTES + 1);
            if (text.length > MAX_SCHEDULE_BYTES) {
                throw new IOException(file + " is too long for a schedule: the limit is 1 MiB");
            }
            return ScheduleParser.parse(new String(text, UTF_8), cluster, clients);
        } catch (ScheduleException e) {
            throw new IOException(file + ", " + e.getMessage(), e);
        }
    }
}

package dev.ebb.lab.live;

import dev.ebb.lab.history.Conclusion;
import dev.ebb.lab.history.Event;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a drill went on an existing deployment.
 *
 * @param ranFor how long the clients ran
 * @param moves how many times one of the drill's slots went to another shard
 * @param isClean whether the drill has deleted its keys
 * @param notes what else the operator should know, in sentences
 */
public record LiveResult(
        String drill,
        LiveSettings settings,
        String keyPrefix,
        Duration ranFor,
        int failovers,
        int moves,
        List<Event> outages,
        List<LiveTrial> trials,
        boolean isClean,
        List<String> notes) {
    public Conclusion conclusion() {
        return Conclusion.of(
                trials.stream().anyMatch(LiveTrial::hasViolation),
                trials.stream().anyMatch(trial -> trial.problem() != null));
    }

    /** Null if none was found and some variant has no verdict. */
    public @Nullable Integer violationCount() {
        return conclusion() == Conclusion.NO_VERDICT
                ? null
                : trials.stream()
                        .mapToInt(trial -> trial.findings().violations().size())
                        .sum();
    }

    public long longestOutageMs() {
        return outages.stream().mapToLong(Event::durationUs).max().orElse(0) / 1000;
    }

    /** In plain words. */
    public String verdict() {
        String seen = (failovers == 0 ? "No failover was seen" : count(failovers, "failover") + " seen")
                + (moves == 0 ? "" : ", and " + count(moves, "move") + " seen among the drill's slots");
        return switch (conclusion()) {
            case VIOLATION -> seen + ". The clients met a violation.";
            case NO_VERDICT -> seen + ". There is no verdict.";
            case NO_VIOLATION ->
                failovers == 0
                        ? seen + ". The clients met no violation, which says nothing about failovers."
                        : seen + ". The clients met no violation this time; another failover may go differently.";
        };
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? " was" : "s were");
    }
}

package dev.ebb.lab.live;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.InconclusiveException;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a variant its verdict, or withholds it where something that the drill does not control could have misled it.
 *
 * <p>The two kinds of doubt work in opposite directions. A failed read-back can hide a violation, so it voids a clean
 * result, and any result that rests on what was read back. Eviction can feign a loss, so it voids a violation.
 *
 * @param readBackFailure why the final read-back cannot be trusted, or null
 * @param evictedKeys how many keys the servers evicted during the drill, or empty if they do not tell
 */
record TrialJudge(@Nullable String readBackFailure, OptionalLong evictedKeys) {
    LiveTrial judge(LiveVariant variant, LiveLoad load, History history) {
        try {
            return new LiveTrial(variant, history, trustedFindings(load, history), null, doubtAbout(history));
        } catch (InconclusiveException e) {
            return new LiveTrial(variant, history, new Findings(), String.valueOf(e.getMessage()), null);
        }
    }

    private Findings trustedFindings(LiveLoad load, History history) {
        if (load.needsReadBack()) {
            requireReadBack();
        }
        Findings findings = load.judge(history);
        if (findings.violations().isEmpty()) {
            requireReadBack();
        } else if (load.couldBeEviction()) {
            requireNoEviction();
        }
        return findings;
    }

    private void requireReadBack() {
        if (readBackFailure != null) {
            throw new InconclusiveException(readBackFailure);
        }
    }

    private void requireNoEviction() {
        if (evictedKeys.isEmpty()) {
            throw new InconclusiveException(
                    "keys are missing, but this user may not run INFO, which would tell loss from eviction");
        }
        if (evictedKeys.getAsLong() > 0) {
            throw new InconclusiveException(
                    "keys are missing, but the servers have evicted keys, which looks the same");
        }
    }

    /** Why finding no violation shows less than it seems to, or null. */
    private static @Nullable String doubtAbout(History history) {
        List<Event> failovers = history.of(Event.Kind.REPAIR);
        if (failovers.isEmpty()) {
            return history.of(Event.Kind.MOVE).isEmpty() ? "no failover was seen" : null;
        }
        long lastUs = failovers.get(failovers.size() - 1).startUs();
        boolean wasServedSince = Stream.of(Event.Kind.WRITE, Event.Kind.READ, Event.Kind.HOLD)
                .flatMap(kind -> history.of(kind).stream())
                .anyMatch(event -> event.isOk() && event.startUs() > lastUs);
        return wasServedSince ? null : "these clients were not served after the last failover";
    }
}

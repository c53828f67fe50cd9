package dev.ebb.lab.live;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Actor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the times in which a primary did not serve. An outage lasts from one answered command to the next, if a command
 * failed between them or the second was very slow.
 */
final class OutageLog {
    private static final String OUTAGE = "outage";
    private static final long SLOW_US = 500_000;

    private final List<Event> outages = new ArrayList<>();
    private final String lane;
    private long lastSuccessUs = Event.NONE;
    private boolean hasFailedSince;

    /** @param lane the outages' lane on the timeline */
    OutageLog(String lane) {
        this.lane = lane;
    }

    synchronized void observe(Actor.Answer answer) {
        if (lastSuccessUs == Event.NONE) {
            lastSuccessUs = answer.startUs();
        }
        if (!answer.isOk()) {
            // A command that times out long after other clients have moved on starts no second outage.
            hasFailedSince |= answer.endUs() - answer.startUs() < SLOW_US || lastSuccessUs < answer.startUs() + SLOW_US;
            return;
        }
        if (hasFailedSince || answer.endUs() - Math.max(answer.startUs(), lastSuccessUs) > SLOW_US) {
            outages.add(outageUntil(answer.endUs()));
        }
        hasFailedSince = false;
        lastSuccessUs = Math.max(lastSuccessUs, answer.endUs());
    }

    /** An outage that has not ended counts up to the given time. */
    synchronized List<Event> until(long endUs) {
        return Stream.concat(outages.stream(), hasFailedSince ? Stream.of(outageUntil(endUs)) : Stream.empty())
                .toList();
    }

    private Event outageUntil(long endUs) {
        return new Event(
                lane,
                Event.Kind.FAULT,
                OUTAGE,
                Event.NONE,
                lastSuccessUs,
                Math.max(lastSuccessUs, endUs),
                Event.Outcome.OK);
    }
}

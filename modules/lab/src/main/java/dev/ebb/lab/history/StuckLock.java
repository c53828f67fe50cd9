package dev.ebb.lab.history;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A lock may be refused only while someone's lease runs. The history records each try as a write, and each lease as a
 * lifetime.
 */
public final class StuckLock implements Check {
    @Override
    public Findings judge(History history) {
        Findings findings = new Findings();
        boolean wasTested = false;
        long longestUs = 0;
        Map<String, List<Event>> leasesByLock =
                history.of(Event.Kind.LIFETIME).stream().collect(Collectors.groupingBy(Event::subject));
        for (Event attempt : history.of(Event.Kind.WRITE)) {
            List<Event> leases = leasesByLock.getOrDefault(attempt.subject(), List.of());
            wasTested |= leases.stream().anyMatch(lease -> lease.endUs() < attempt.startUs());
            long freeSinceUs = leases.stream()
                    .filter(lease -> lease.startUs() <= attempt.endUs())
                    .mapToLong(Event::endUs)
                    .max()
                    .orElse(Long.MAX_VALUE);
            if (attempt.outcome() == Event.Outcome.REFUSED && attempt.startUs() > freeSinceUs) {
                findings.violation(attempt, "the lock stayed taken after its lease");
                longestUs = Math.max(longestUs, attempt.startUs() - freeSinceUs);
            }
        }
        if (!wasTested) {
            throw new InconclusiveException("nobody tried for the lock after a lease had ended");
        }
        return findings.figure("stuck_ms", longestUs / 1000);
    }
}

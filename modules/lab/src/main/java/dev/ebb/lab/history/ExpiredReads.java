package dev.ebb.lab.history;

import java.util.Map;
import java.util.stream.Collectors;

/** No read that began after a key's deadline may find it. */
public final class ExpiredReads implements Check {
    @Override
    public Findings judge(History history) {
        Map<String, Long> deadlinesUs = history.of(Event.Kind.LIFETIME).stream()
                .collect(Collectors.toMap(Event::subject, Event::endUs, Math::max));
        Findings findings = new Findings();
        int lateReads = 0;
        long longestUs = 0;
        for (Event read : history.of(Event.Kind.READ)) {
            long lateUs = read.startUs() - deadlinesUs.getOrDefault(read.subject(), Long.MAX_VALUE);
            if (read.isOk() && lateUs > 0) {
                lateReads++;
                if (read.value() != Event.NONE) {
                    findings.violation(read, "an expired key was served");
                    longestUs = Math.max(longestUs, lateUs);
                }
            }
        }
        if (lateReads == 0) {
            throw new InconclusiveException("no key was read after its deadline");
        }
        return findings.figure("reads_after_deadline", lateReads).figure("longest_stale_ms", longestUs / 1000);
    }
}

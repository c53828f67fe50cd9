package dev.ebb.lab.history;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** No two clients may hold a lock at once, and no fencing token may be given twice. */
public final class LockSafety implements Check {
    @Override
    public Findings judge(History history) {
        List<Event> holds = history.of(Event.Kind.HOLD);
        if (holds.isEmpty()) {
            throw new InconclusiveException("no client got the lock");
        }
        Findings findings = new Findings();
        Map<String, Event> longestLasting = new HashMap<>();
        Set<Map.Entry<String, Long>> tokens = new HashSet<>();
        int overlaps = 0;
        int repeats = 0;
        for (Event hold : holds) {
            Event earlier = longestLasting.get(hold.subject());
            if (earlier != null && hold.startUs() < earlier.endUs()) {
                overlaps++;
                findings.violation(hold, "two clients held the lock at once");
            }
            if (earlier == null || hold.endUs() > earlier.endUs()) {
                longestLasting.put(hold.subject(), hold);
            }
            if (hold.value() != Event.NONE && !tokens.add(Map.entry(hold.subject(), hold.value()))) {
                repeats++;
                findings.violation(hold, "a fencing token was given twice");
            }
        }
        return findings.figure("holds", holds.size())
                .figure("overlaps", overlaps)
                .figure("repeated_tokens", repeats);
    }
}

package dev.ebb.lab.history;

import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Holds each lock of a history to the {@link LockRules}. */
public final class LockSafety implements Check {
    @Override
    public Findings judge(History history) {
        List<Event> holds = history.of(Event.Kind.HOLD);
        if (holds.isEmpty()) {
            throw new InconclusiveException("no client got the lock");
        }
        List<LockRules.Breach<Event>> breaches = holds.stream()
                .collect(Collectors.groupingBy(
                        Event::subject,
                        LinkedHashMap::new,
                        Collectors.mapping(LockSafety::asHold, Collectors.toList())))
                .values()
                .stream()
                .flatMap(ofOneLock -> LockRules.breaches(ofOneLock).stream())
                .toList();
        Findings findings = new Findings();
        breaches.forEach(
                breach -> findings.violation(breach.hold(), breach.rule().violation()));
        return findings.figure("holds", holds.size())
                .figure("overlaps", count(breaches, LockRules.Rule.NO_OVERLAP))
                .figure("repeated_tokens", count(breaches, LockRules.Rule.NO_REPEATED_TOKEN))
                .figure("fallen_tokens", count(breaches, LockRules.Rule.NO_FALLEN_TOKEN));
    }

    private static LockRules.Hold<Event> asHold(Event hold) {
        BigInteger token = hold.value() == Event.NONE ? null : BigInteger.valueOf(hold.value());
        return new LockRules.Hold<>(hold, hold.actor(), hold.startUs(), hold.endUs(), token);
    }

    private static int count(List<LockRules.Breach<Event>> breaches, LockRules.Rule rule) {
        return (int) breaches.stream().filter(breach -> breach.rule() == rule).count();
    }
}

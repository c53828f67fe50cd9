package dev.ebb.lab.history;

import java.util.List;

/**
 * Measures the longest time from a fault until some client was granted the lock. That includes what was left of the
 * lease of the client that held it.
 *
 * @param grants the kind of the events that stand for grants: a hold begins with its grant, and a write ends with it
 */
public record TimeWithNoGrant(Event.Kind grants) implements Check {
    @Override
    public Findings judge(History history) {
        List<Long> grantsUs = history.of(grants).stream()
                .filter(Event::isOk)
                .map(grant -> grants == Event.Kind.HOLD ? grant.startUs() : grant.endUs())
                .sorted()
                .toList();
        Findings findings = new Findings();
        history.of(Event.Kind.FAULT).stream()
                .mapToLong(fault -> grantsUs.stream()
                                .filter(grantUs -> grantUs > fault.startUs())
                                .findFirst()
                                .orElseGet(history::endUs)
                        - fault.startUs())
                .max()
                .ifPresent(us -> findings.figure("no_grant_ms", us / 1000));
        return findings;
    }
}

package dev.ebb.lab.history;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Whether one register's operations can be put in an order that agrees with real time, in which each read returns the
 * last write. No two writes have the same value, so it needs no search (Gibbons and Korach, "Testing Shared Memories",
 * 1997).
 *
 * <p>A write and the reads of its value form a group. If one of them ended before another began, the value has to stand
 * for all the time between. The history is linearizable exactly if no read ends before its write begins, no two such
 * times overlap, and no other group lies wholly within one.
 */
public final class Linearizability implements Check {
    private static final String STALE = "a read was stale, so the history is not linearizable";

    /** @param lastBegun the operation that began last */
    private record Group(long firstEndUs, Event lastBegun) {
        long lastStartUs() {
            return lastBegun.startUs();
        }

        boolean mustStand() {
            return firstEndUs < lastStartUs();
        }

        Group with(Event operation) {
            long endUs = operation.isOk() ? operation.endUs() : Long.MAX_VALUE;
            return new Group(Math.min(firstEndUs, endUs), operation.startUs() > lastStartUs() ? operation : lastBegun);
        }
    }

    @Override
    public Findings judge(History history) {
        List<Event> reads =
                history.of(Event.Kind.READ).stream().filter(Event::isOk).toList();
        Map<Long, Event> writes = history.of(Event.Kind.WRITE).stream()
                .filter(write -> write.outcome() != Event.Outcome.REFUSED)
                .collect(Collectors.toMap(Event::value, write -> write));
        if (reads.isEmpty() || writes.isEmpty()) {
            throw new InconclusiveException("the register was not both written and read");
        }
        // The register starts empty.
        writes.put(Event.NONE, new Event("", Event.Kind.WRITE, "", Event.NONE, -1, -1, Event.Outcome.OK));
        Map<Long, Group> groups = new HashMap<>();
        writes.forEach((value, write) -> groups.put(value, new Group(Long.MAX_VALUE, write).with(write)));

        Findings findings = new Findings().figure("register_reads", reads.size());
        for (Event read : reads) {
            Event write = writes.get(read.value());
            if (write == null || read.endUs() < write.startUs()) {
                findings.violation(read, "a read returned what nobody had written");
            } else {
                groups.computeIfPresent(read.value(), (value, group) -> group.with(read));
            }
        }
        findClashes(groups.values(), findings);
        return findings;
    }

    private static void findClashes(Collection<Group> groups, Findings findings) {
        Set<Event> stale = new LinkedHashSet<>();
        NavigableMap<Long, Group> longestStandingSince = new TreeMap<>();
        Group longest = null;
        for (Group group : groups.stream()
                .filter(Group::mustStand)
                .sorted(Comparator.comparingLong(Group::firstEndUs))
                .toList()) {
            if (longest != null && group.firstEndUs < longest.lastStartUs()) {
                stale.add(longest.lastBegun);
            }
            longest = longest == null || group.lastStartUs() > longest.lastStartUs() ? group : longest;
            longestStandingSince.put(group.firstEndUs, longest);
        }
        for (Group brief : groups.stream().filter(group -> !group.mustStand()).toList()) {
            Map.Entry<Long, Group> standing = longestStandingSince.lowerEntry(brief.lastStartUs());
            if (standing != null && brief.firstEndUs < standing.getValue().lastStartUs()) {
                stale.add(standing.getValue().lastBegun);
            }
        }
        stale.forEach(read -> findings.violation(read, STALE));
    }
}

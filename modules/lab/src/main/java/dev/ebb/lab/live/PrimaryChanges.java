package dev.ebb.lab.live;

import dev.ebb.lab.discovery.NodeMap;
import dev.ebb.lab.history.Event;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Compares each topology with the one before, and records what has changed for the drill's slots. */
final class PrimaryChanges {
    private final List<Event> events = new ArrayList<>();
    private final List<TestSlot> slots;
    private final boolean isSharded;
    private NodeMap known;
    private int failovers;
    private int moves;

    PrimaryChanges(NodeMap first, List<TestSlot> slots, boolean isSharded) {
        known = first;
        this.slots = slots;
        this.isSharded = isSharded;
    }

    /** The lane of the timeline for what happens to a slot's primary. */
    static String laneOf(boolean isSharded, int slot) {
        return isSharded ? "slot " + slot : "primary";
    }

    /** Returns each change in words. A failover counts once, however many of the slots it concerns. */
    synchronized Set<String> observe(NodeMap next, long nowUs) {
        Set<String> news = new LinkedHashSet<>();
        for (TestSlot slot : slots) {
            NodeMap.ShardNodes old = known.ownerOf(slot.number());
            NodeMap.ShardNodes heir = next.ownerOf(slot.number());
            if (old.primary().equals(heir.primary())) {
                if (!old.runId().isEmpty()
                        && !heir.runId().isEmpty()
                        && !old.runId().equals(heir.runId())) {
                    failovers++;
                    news.add("Another process is the primary at " + heir.primary() + ".");
                    record(slot, Event.Kind.REPAIR, "new process at " + heir.primary(), nowUs);
                }
            } else if (known.primaries().contains(heir.primary())
                    || next.primaries().contains(old.primary())) {
                moves++;
                news.add("Slot " + slot.number() + " has moved to " + heir.primary() + ".");
                record(slot, Event.Kind.MOVE, "moved to " + heir.primary(), nowUs);
            } else {
                failovers += news.add("The primary has changed from " + old.primary() + " to " + heir.primary() + ".")
                        ? 1
                        : 0;
                record(slot, Event.Kind.REPAIR, "now " + heir.primary(), nowUs);
            }
        }
        known = next;
        return news;
    }

    synchronized List<Event> events() {
        return List.copyOf(events);
    }

    synchronized int failovers() {
        return failovers;
    }

    synchronized int moves() {
        return moves;
    }

    private void record(TestSlot slot, Event.Kind kind, String what, long nowUs) {
        events.add(new Event(laneOf(isSharded, slot.number()), kind, what, Event.NONE, nowUs, nowUs, Event.Outcome.OK));
    }
}

package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.Referee.check;
import static dev.ebb.server.simulation.Timeline.MS;

import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.server.simulation.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A publisher and a subscriber on every node. A message arrives once at most, and those of one publisher in order. */
final class ClusterMessages {
    private static final String CHANNEL = "across";

    private record Publisher(SimulatedGroup group, Caller caller) {}

    /** A message is its index in this list. */
    private final List<Publisher> senders = new ArrayList<>();

    private final Map<GroupMachine, Publisher> publishers = new HashMap<>();
    private final Map<GroupMachine, Caller> subscribers = new HashMap<>();
    private final SimulatedCluster cluster;
    private final Set<ClusterSighting> sightings;
    private final Timeline time;
    private boolean isStopped;

    ClusterMessages(SimulatedCluster cluster, Set<ClusterSighting> sightings) {
        this.cluster = cluster;
        this.sightings = sightings;
        time = cluster.time();
    }

    /** Publishes from time to time, until it is stopped. */
    void run() {
        if (isStopped) {
            return;
        }
        for (SimulatedGroup group : cluster.groups()) {
            group.machines().stream().filter(GroupMachine::isUp).forEach(machine -> connect(group, machine));
        }
        Publisher publisher = publishers.get(time.anyOf(cluster.machines()));
        for (int left = time.oneOf(1, 3); publisher != null && left > 0; left--) {
            publisher.caller.post(List.of("PUBLISH", CHANNEL, Integer.toString(senders.size())), reply -> {});
            senders.add(publisher);
        }
        time.after(time.upTo(time.oneOf(5, 100) * MS) + MS, this::run);
    }

    void stop() {
        isStopped = true;
    }

    private void connect(SimulatedGroup group, GroupMachine machine) {
        publishers.compute(
                machine,
                (same, last) -> last != null && last.caller.isOpen() ? last : new Publisher(group, machine.connect()));
        subscribers.compute(machine, (same, last) -> last != null && last.isOpen() ? last : subscribe(group, machine));
    }

    private Caller subscribe(SimulatedGroup group, GroupMachine machine) {
        Set<Integer> heard = new HashSet<>();
        Map<Publisher, Integer> latest = new HashMap<>();
        Caller caller = machine.connect();
        caller.post(List.of("SUBSCRIBE", CHANNEL), reply -> {});
        caller.onPush(push -> {
            int message = Integer.parseInt(push.items().get(2).text());
            Publisher sender = senders.get(message);
            // A group that joins or leaves changes between its log and the links, and either may overtake the other.
            boolean mayOvertake = sender.group == group && group != cluster.group(0);
            boolean isLatest = latest.merge(sender, message, Math::max) == message;
            check(heard.add(message), () -> "messages: " + machine + " delivers " + message + " twice");
            check(isLatest || mayOvertake, () -> "messages: " + machine + " delivers " + message + " out of order");
            if (sender.group != group) {
                sightings.add(ClusterSighting.MESSAGE_FROM_OTHER_SHARD);
            }
        });
        return caller;
    }
}

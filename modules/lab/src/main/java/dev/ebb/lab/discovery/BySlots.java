package dev.ebb.lab.discovery;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Asks the nodes of a sharded cluster for CLUSTER SLOTS, one at each look and all in turn. A node may lag behind the
 * others, so a slot's new owner is believed only if that owner says the same and finds its cluster healthy.
 */
final class BySlots implements PrimarySearch {
    private final List<HostPort> nodes;
    private final Probes probes;
    private @Nullable NodeMap known;

    BySlots(List<HostPort> seeds, Probes probes) {
        nodes = new ArrayList<>(seeds);
        this.probes = probes;
    }

    @Override
    public Optional<NodeMap> look() {
        for (int tries = 0; tries < nodes.size(); tries++) {
            Collections.rotate(nodes, -1);
            Optional<NodeMap> view = viewOf(nodes.get(0));
            if (view.isPresent()) {
                view.get().nodes().stream()
                        .filter(node -> !nodes.contains(node))
                        .forEach(nodes::add);
                Optional<NodeMap> believed = view.filter(this::isConfirmed);
                believed.ifPresent(topology -> known = topology);
                return believed;
            }
        }
        return Optional.empty();
    }

    @Override
    public String method() {
        return "by CLUSTER SLOTS and redirects";
    }

    private boolean isConfirmed(NodeMap view) {
        NodeMap before = known;
        return before == null
                || view.shards().stream()
                        .filter(shard -> !owns(before, shard))
                        .allMatch(shard -> viewOf(shard.primary())
                                .filter(own -> owns(own, shard))
                                .isPresent());
    }

    private static boolean owns(NodeMap topology, NodeMap.ShardNodes claim) {
        return topology.shards().stream()
                .anyMatch(shard ->
                        shard.primary().equals(claim.primary()) && shard.slots().containsAll(claim.slots()));
    }

    private Optional<NodeMap> viewOf(HostPort node) {
        return probes.ask(node, client -> {
            Reply health = client.ask("CLUSTER", "INFO");
            if (Info.parse(health.text()).says("cluster_state", "fail")) {
                throw new IOException("its cluster is down");
            }
            return parse(client.call("CLUSTER", "SLOTS"), node);
        });
    }

    private static NodeMap parse(Reply ranges, HostPort asked) throws IOException {
        Map<HostPort, NodeMap.ShardNodes> shards = new LinkedHashMap<>();
        SlotSet unowned = SlotSet.ALL;
        for (Reply range : ranges.items()) {
            List<Reply> fields = range.items();
            SlotSet slots = SlotSet.range(
                    (int) fields.get(0).number(), (int) fields.get(1).number());
            List<HostPort> members = fields.subList(2, fields.size()).stream()
                    .map(member -> HostPort.inSlotRange(member.items(), asked))
                    .toList();
            shards.merge(
                    members.get(0),
                    new NodeMap.ShardNodes(slots, members.get(0), "", members.subList(1, members.size())),
                    (first, more) ->
                            new NodeMap.ShardNodes(first.slots().with(slots), first.primary(), "", first.replicas()));
            unowned = unowned.without(slots);
        }
        if (!unowned.isEmpty()) {
            throw new IOException("no node serves the slots " + unowned);
        }
        return new NodeMap(List.copyOf(shards.values()));
    }
}

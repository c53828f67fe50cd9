package dev.ebb.cli.cluster;

import dev.ebb.cli.shards.ShardsJson;
import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.ClusterStatus;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.cluster.NodeStatus;
import dev.ebb.lab.cluster.Roster;
import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.text.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster's status for programs. The names are in docs/clusters.md, and do not change. */
final class StatusJson {
    private StatusJson() {}

    static JsonObject of(ClusterStatus status) {
        Roster roster = status.roster();
        JsonObject json = new JsonObject()
                .flag("healthy", status.isHealthy())
                .text("primary", status.nodes().isEmpty() ? null : status.primary())
                .objects(
                        "nodes",
                        status.nodes().stream().map(node -> node(node, status)).toList())
                .objects(
                        "sentinels",
                        roster.sentinels().stream()
                                .map(sentinel -> server(sentinel).text("state", StatusWords.state(sentinel)))
                                .toList())
                .object("proxy", proxy(roster))
                .objects("faults", faults(status.faults()));
        return roster.isSharded() ? ShardsJson.addTo(json, status.shards()) : json;
    }

    private static JsonObject node(NodeStatus node, ClusterStatus status) {
        Roster roster = status.roster();
        JsonObject json = server(node.node())
                .number("link_port", roster.linkPort(node.name()))
                .number(
                        "metrics_port",
                        node.node().metricsPort().stream().boxed().findFirst().orElse(null))
                .text("role", StatusWords.role(node))
                .text("follows", node.follows().orElse(null))
                .number("offset", orNull(node.offset()))
                .number("lag_bytes", orNull(node.lagBytes()))
                .number("keys", orNull(node.keys()));
        return roster.isSharded() ? json.number("shard", status.shardOf(node).orElse(null)) : json;
    }

    private static JsonObject server(ClusterProcess member) {
        return new JsonObject()
                .text("name", member.name())
                .text("host", Loopback.HOST)
                .number("port", member.port())
                .number("pid", orNull(StatusWords.pid(member)));
    }

    private static JsonObject proxy(Roster roster) {
        Optional<ClusterProcess> proxy =
                roster.all(ClusterProcess.Kind.PROXY).stream().findFirst();
        return new JsonObject()
                .number("pid", orNull(proxy.map(StatusWords::pid).orElse(OptionalLong.empty())))
                .text("state", proxy.map(StatusWords::state).orElse("down"));
    }

    private static List<JsonObject> faults(LinkFaults faults) {
        Stream<JsonObject> cuts =
                faults.cuts().stream().sorted(StatusWords.LINK_ORDER).map(link -> fault("cut", link));
        Stream<JsonObject> delays = faults.delays().entrySet().stream()
                .sorted(Map.Entry.comparingByKey(StatusWords.LINK_ORDER))
                .map(delay -> fault("delay", delay.getKey())
                        .number("delay_ms", delay.getValue().toMillis()));
        return Stream.concat(cuts, delays).toList();
    }

    private static JsonObject fault(String kind, LinkEnds link) {
        return new JsonObject().text("kind", kind).texts("between", List.of(link.one(), link.other()));
    }

    private static @Nullable Long orNull(OptionalLong number) {
        return number.isPresent() ? number.getAsLong() : null;
    }
}

package dev.ebb.sharding.protocol;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.base.slots.SlotRange;
import dev.ebb.base.stats.Report;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.resp.RespWriter;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.state.ShardRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The subcommands of CLUSTER from which a client learns where to send each key. */
final class TopologyCommands {
    private record OwnedRange(SlotRange slots, ClusterShard owner) {}

    private final ShardContext context;

    TopologyCommands(ShardContext context) {
        this.context = context;
    }

    List<Command.Declaration> all() {
        return List.of(
                declare("SLOTS", "Lists each range of slots, with its leader and its healthy followers.", this::slots),
                declare("SHARDS", "Lists each shard, with its slots and its members.", this::shards),
                declare("NODES", "Describes each node of the cluster in a line.", this::nodes),
                declare("REPLICAS node-id", "Describes each follower of a leader in a line.", this::replicas)
                        .flags(ADMIN),
                declare("SLAVES node-id", "An older name for REPLICAS.", this::replicas)
                        .flags(ADMIN),
                declare("INFO", "Says whether this node's shard is up, and counts slots and nodes.", this::info),
                declare("MYID", "Returns this node's id, which is the SHA-1 of its host:port.", this::myId),
                declare("MYSHARDID", "Returns the id of this node's shard.", this::myShardId));
    }

    private static Command.Declaration declare(String usage, String summary, Consumer<Call> handler) {
        return Command.of("CLUSTER|" + usage)
                .summary(summary)
                .flags(LOADING, STALE, UNGATED)
                .handler(handler);
    }

    private void slots(Call call) {
        List<OwnedRange> ranges = knownLayout().shards().stream()
                .flatMap(shard -> shard.slots().ranges().stream().map(range -> new OwnedRange(range, shard)))
                .sorted(Comparator.comparingInt(range -> range.slots.first()))
                .toList();
        RespWriter reply = call.reply();
        reply.array(ranges.size());
        for (OwnedRange range : ranges) {
            List<ClusterNode> nodes = range.owner.usableNodes();
            reply.array(2L + nodes.size());
            writeEnds(reply, range.slots);
            for (ClusterNode node : nodes) {
                reply.array(4);
                reply.bulk(node.host());
                reply.integer(node.port());
                reply.bulk(node.id());
                reply.map(0);
            }
        }
    }

    private void shards(Call call) {
        List<ClusterShard> shards = knownLayout().shards();
        RespWriter reply = call.reply();
        reply.array(shards.size());
        for (ClusterShard shard : shards) {
            List<SlotRange> ranges = shard.slots().ranges();
            reply.map(2);
            reply.bulk("slots");
            reply.array(2L * ranges.size());
            ranges.forEach(range -> writeEnds(reply, range));
            reply.bulk("nodes");
            reply.array(shard.nodes().size());
            shard.nodes().forEach(node -> writeMember(reply, shard, node));
        }
    }

    private void nodes(Call call) {
        ClusterLayout layout = knownLayout();
        call.reply()
                .verbatim(layout.shards().stream()
                        .flatMap(shard -> shard.nodes().stream().map(node -> line(layout, shard, node) + "\n"))
                        .collect(Collectors.joining()));
    }

    private void replicas(Call call) {
        ClusterLayout layout = knownLayout();
        String id = call.text(2);
        ClusterShard shard = layout.shards().stream()
                .filter(candidate ->
                        candidate.nodes().stream().anyMatch(node -> node.id().equals(id)))
                .findFirst()
                .orElseThrow(() -> Errors.of("Unknown node " + id));
        if (!shard.primary().id().equals(id)) {
            throw Errors.of("The specified node is not a master");
        }
        call.reply()
                .strings(shard.replicas().stream()
                        .map(node -> line(layout, shard, node))
                        .toList());
    }

    /** Another shard that is down leaves the state ok, as it does in Redis under {@code cluster-require-full-coverage no}. */
    private void info(Call call) {
        ClusterLayout layout = new ClusterLayout(context);
        List<ClusterShard> shards = layout.shards();
        ShardRecord record = context.state().settled();
        boolean isUp = record != null && !context.directory().isDown(record.id());
        long assigned = countSlots(shards, shard -> true);
        long failed = countSlots(shards, shard -> context.directory().isDown(shard.id()));
        long latestClaim = shards.stream().mapToLong(ClusterShard::epoch).max().orElse(0);
        StringBuilder text = new StringBuilder();
        new Report()
                .field("cluster_state", isUp ? "ok" : "fail")
                .field("cluster_slots_assigned", assigned)
                .field("cluster_slots_ok", assigned - failed)
                .field("cluster_slots_pfail", 0)
                .field("cluster_slots_fail", failed)
                .field(
                        "cluster_known_nodes",
                        shards.stream().mapToLong(shard -> shard.nodes().size()).sum())
                .field(
                        "cluster_size",
                        shards.stream()
                                .filter(shard -> !shard.slots().isEmpty())
                                .count())
                .field(
                        "cluster_current_epoch",
                        Math.max(latestClaim, record == null ? 0 : record.map().epoch()))
                .field("cluster_my_epoch", layout.own().epoch())
                .appendTo(text);
        call.reply().verbatim(text.toString());
    }

    private void myId(Call call) {
        call.reply().bulk(ClusterNode.idOf(context.group().self()));
    }

    private void myShardId(Call call) {
        call.reply().bulk(knownLayout().own().id());
    }

    /**
     * A node that has yet to read its log cannot tell whether its group is in a cluster. Clients believe an answer with
     * no slots, and drop their routes, whereas an error sends them on to another node.
     */
    private ClusterLayout knownLayout() {
        if (context.state().settled() == null && !context.group().isInStep()) {
            throw new CommandException("LOADING this node has yet to learn the cluster's shards from its group");
        }
        return new ClusterLayout(context);
    }

    /** Ebb's nodes exchange no pings, so the two columns for their times are 0. */
    private static String line(ClusterLayout layout, ClusterShard shard, ClusterNode node) {
        boolean isPrimary = node.equals(shard.primary());
        String flags = (layout.isSelf(node) ? "myself," : "")
                + (isPrimary ? "master" : "slave")
                + (node.hasFailed() ? ",fail" : "");
        String slots = isPrimary
                ? shard.slots().ranges().stream().map(range -> " " + range).collect(Collectors.joining())
                : "";
        return String.join(
                        " ",
                        node.id(),
                        node.host() + ":" + node.port() + "@" + node.peer().raftPort(),
                        flags,
                        isPrimary ? "-" : shard.primary().id(),
                        "0",
                        "0",
                        Long.toString(shard.epoch()),
                        node.hasFailed() ? "disconnected" : "connected")
                + slots;
    }

    private static void writeMember(RespWriter reply, ClusterShard shard, ClusterNode node) {
        reply.map(7);
        reply.bulk("id");
        reply.bulk(node.id());
        reply.bulk("port");
        reply.integer(node.port());
        reply.bulk("ip");
        reply.bulk(node.host());
        reply.bulk("endpoint");
        reply.bulk(node.host());
        reply.bulk("role");
        reply.bulk(node.equals(shard.primary()) ? "master" : "replica");
        reply.bulk("replication-offset");
        reply.integer(node.offset());
        reply.bulk("health");
        reply.bulk(node.health().name().toLowerCase(Locale.ROOT));
    }

    private static void writeEnds(RespWriter reply, SlotRange range) {
        reply.integer(range.first());
        reply.integer(range.last());
    }

    private static long countSlots(List<ClusterShard> shards, Predicate<ClusterShard> counts) {
        return shards.stream()
                .filter(counts)
                .mapToLong(shard -> shard.slots().size())
                .sum();
    }
}

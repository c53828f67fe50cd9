package dev.ebb.sharding.messages;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Errors;
import dev.ebb.commands.pubsub.Broker;
import dev.ebb.commands.pubsub.Topic;
import dev.ebb.consensus.MemberContext;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.links.ShardLinks.Callee;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.state.ShardRecord;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Sends what this node's clients publish straight to the other nodes: PUBLISH to all of the cluster, and SPUBLISH to those
 * of this shard. A message arrives once at most, and those of one node arrive in order. None goes through the log, so a
 * follower sends them as a leader does.
 *
 * <p>While the group is no shard of a cluster, PUBLISH goes through its log as in any other group. One that has been
 * removed, or has yet to be added, may have users that the cluster lacks, so its messages must not reach the cluster.
 */
public final class MessageBus {
    /** Messages wait on the heap, which a small container keeps small. */
    private static final int BUFFER_BYTES =
            (int) Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 16);

    private static final int MAX_MESSAGE_BYTES = BUFFER_BYTES / 2;

    /** Each call has its own copy of a message until it is answered, and all nodes are called at once. */
    private static final int COPIES_BYTES =
            (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 4);

    private final Map<Callee, MessageQueue> queues = new LinkedHashMap<>();
    private final ShardContext context;
    private final Broker broker;
    private final GatedMessages gated;
    private final Counter sent;
    private final Counter dropped;
    private final long capacityBytes;
    private final long copiesBytes;
    private final long run;
    private long calls;

    /** The directory's list of shards when {@link #queues} was last brought up to date. */
    private List<ShardView> addressed = List.of();

    public MessageBus(ShardContext context) {
        this.context = context;
        MemberContext server = context.member().context();
        Statistics statistics = server.statistics();
        broker = context.engine().broker();
        sent = statistics.counter("cluster_messages_sent");
        dropped = statistics.counter("cluster_messages_dropped");
        capacityBytes = server.directives().threshold("message-buffer-bytes", 4096, BUFFER_BYTES);
        copiesBytes = server.directives().threshold("message-copies-bytes", 64 << 10, COPIES_BYTES);
        gated = new GatedMessages(server.clients().gate(), capacityBytes, dropped);
        run = context.keyspace().random().nextLong();
        broker.relayThrough(this::take);
        MessageReceiver receiver = new MessageReceiver(broker, statistics.counter("cluster_messages_received"));
        context.links().serve(Subject.PUBLISH, receiver::receive);
    }

    /** Comes in every turn, after its last command and before its replies go to the gate. */
    public void advance() {
        List<Publication> released = gated.release();
        if (released.isEmpty()) {
            return;
        }
        ShardRecord own = requireNonNull(context.state().settled());
        followMembers();
        queues.forEach((node, queue) -> {
            boolean isInShard = node.shardId().equals(own.id());
            released.stream().filter(one -> isInShard || !one.isForShard()).forEach(queue::add);
            queue.send();
        });
    }

    /** Ends the subscriptions to the shard channels of slots that have moved away. */
    public void closeChannels(SlotSet released) {
        broker.closeShardChannels(channel -> released.contains(HashSlots.of(channel)));
    }

    private boolean take(Topic topic, Slice channel, Slice message) {
        ShardRecord own = context.state().settled();
        if (own == null || own.map().find(own.id()).isEmpty()) {
            return false;
        }
        followMembers();
        long maxBytes = Math.min(MAX_MESSAGE_BYTES, copiesBytes / Math.max(1, queues.size()));
        if ((long) channel.length() + message.length() > maxBytes) {
            throw Errors.of("in this cluster a message and its channel may have " + maxBytes + " bytes at most");
        }
        gated.add(new Publication(topic, channel, message));
        return true;
    }

    @SuppressWarnings("ReferenceEquality") // The directory makes a new list only after a change.
    private void followMembers() {
        List<ShardView> shards = context.directory().shards();
        if (shards == addressed) {
            return;
        }
        addressed = shards;
        Map<Callee, MessageQueue> former = new HashMap<>(queues);
        queues.clear();
        for (ShardView shard : shards) {
            for (PeerAddress member : shard.members()) {
                if (!member.equals(context.group().self())) {
                    Callee node = new Callee(member, shard.id());
                    queues.put(node, Objects.requireNonNullElseGet(former.remove(node), () -> queueFor(node)));
                }
            }
        }
        former.values().forEach(MessageQueue::discard);
    }

    private MessageQueue queueFor(Callee node) {
        return new MessageQueue(batch -> carry(node, batch), capacityBytes, sent, dropped);
    }

    private CompletableFuture<?> carry(Callee node, Slice batch) {
        Line stamp = Line.of(new MessageReceiver.Stamp(context.group().self(), run, ++calls));
        return context.links().call(node, Subject.PUBLISH, stamp, batch, context.timeout());
    }
}

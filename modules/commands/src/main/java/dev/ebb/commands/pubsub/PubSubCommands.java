package dev.ebb.commands.pubsub;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.MAY_REPLICATE;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.PUBSUB;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Transaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Subscribing, publishing, and asking who listens. */
public final class PubSubCommands {
    private final Broker broker;

    public PubSubCommands(Broker broker) {
        this.broker = broker;
    }

    public List<Command.Declaration> all() {
        return List.of(
                subscribing("SUBSCRIBE channel [channel ...]", Topic.CHANNEL).summary("Listens to channels."),
                subscribing("PSUBSCRIBE pattern [pattern ...]", Topic.PATTERN)
                        .summary("Listens to every channel that matches a pattern."),
                subscribing("SSUBSCRIBE shardchannel [shardchannel ...]", Topic.SHARD_CHANNEL)
                        .summary("Listens to shard channels.")
                        .shardChannels(1, -1),
                unsubscribing("UNSUBSCRIBE [channel [channel ...]]", Topic.CHANNEL)
                        .summary("Stops listening to the channels, or to all."),
                unsubscribing("PUNSUBSCRIBE [pattern [pattern ...]]", Topic.PATTERN)
                        .summary("Stops listening to the patterns, or to all."),
                unsubscribing("SUNSUBSCRIBE [shardchannel [shardchannel ...]]", Topic.SHARD_CHANNEL)
                        .summary("Stops listening to the shard channels, or to all.")
                        .shardChannels(1, -1),
                declare("PUBLISH channel message")
                        .summary("Sends a message to a channel's listeners, here and on the replicas.")
                        .flags(FAST, MAY_REPLICATE)
                        .handler(this::publish),
                declare("SPUBLISH shardchannel message")
                        .summary("Sends a message to a shard channel's listeners, here and on the replicas.")
                        .shardChannels(1, 1)
                        .flags(FAST, MAY_REPLICATE)
                        .handler(call -> send(call, Topic.SHARD_CHANNEL)),
                declare("PUBSUB|CHANNELS [pattern]")
                        .summary("Lists the channels that have subscribers.")
                        .handler(call -> list(call, Topic.CHANNEL)),
                declare("PUBSUB|SHARDCHANNELS [pattern]")
                        .summary("Lists the shard channels that have subscribers.")
                        .handler(call -> list(call, Topic.SHARD_CHANNEL)),
                declare("PUBSUB|NUMSUB [channel [channel ...]]")
                        .summary("Counts the subscribers of each channel, leaving out patterns.")
                        .handler(call -> countSubscribers(call, Topic.CHANNEL)),
                declare("PUBSUB|SHARDNUMSUB [shardchannel [shardchannel ...]]")
                        .summary("Counts the subscribers of each shard channel.")
                        .handler(call -> countSubscribers(call, Topic.SHARD_CHANNEL)),
                declare("PUBSUB|NUMPAT")
                        .summary("Counts the patterns that have subscribers.")
                        .handler(call -> call.reply()
                                .integer(broker.audience(Topic.PATTERN).names().size())));
    }

    private static Command.Declaration declare(String usage) {
        return Command.of(usage).flags(PUBSUB, LOADING, STALE);
    }

    private Command.Declaration subscribing(String usage, Topic topic) {
        return declare(usage).flags(DENYOOM, NOSCRIPT, UNGATED).handler(call -> subscribe(call, topic));
    }

    private static Command.Declaration unsubscribing(String usage, Topic topic) {
        return declare(usage).flags(NOSCRIPT, UNGATED).handler(call -> unsubscribe(call, topic));
    }

    private void subscribe(Call call, Topic topic) {
        if (topic == Topic.SHARD_CHANNEL && call.session().state(Transaction.class) != null) {
            throw Errors.of("SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
        }
        Subscriber subscriber = broker.join(call.session());
        for (Slice name : call.wordsFrom(1)) {
            subscriber.add(topic, name);
            confirm(call, topic.subscribe, name, topic);
        }
    }

    private static void unsubscribe(Call call, Topic topic) {
        Subscriber subscriber = call.session().state(Subscriber.class);
        List<Slice> names = call.size() == 1 && subscriber != null ? subscriber.names(topic) : call.wordsFrom(1);
        if (names.isEmpty()) {
            confirm(call, topic.unsubscribe, null, topic);
        }
        for (Slice name : names) {
            if (subscriber != null) {
                subscriber.remove(topic, name);
            }
            confirm(call, topic.unsubscribe, name, topic);
        }
    }

    private static void confirm(Call call, Slice action, @Nullable Slice name, Topic topic) {
        Subscriber subscriber = call.session().state(Subscriber.class);
        Broker.confirm(call.reply(), action, name, subscriber == null ? 0 : subscriber.countWith(topic));
    }

    private void publish(Call call) {
        if (!broker.isReserved(call.word(1))) {
            send(call, Topic.CHANNEL);
        } else if (call.keyspace().rules().isApplying()) {
            // A server of an older release has let it into the stream, where an error would halt the replay.
            call.reply().integer(0);
        } else {
            throw Errors.of("only the server publishes on " + call.text(1) + ", as Sentinel clients act on it");
        }
    }

    /** A replica's stream is its primary's, byte for byte, so what is published on a replica stays there. */
    private void send(Call call, Topic topic) {
        boolean isRelayed =
                !call.keyspace().rules().isApplying() && broker.relay().take(topic, call.word(1), call.word(2));
        int deliveries = broker.publish(topic, call.word(1), call.word(2));
        if (!isRelayed && !call.keyspace().rules().isReplica()) {
            call.messageAsGiven();
        }
        call.reply().integer(deliveries);
    }

    private void list(Call call, Topic topic) {
        if (call.size() > 3) {
            throw Errors.of(
                    "unknown subcommand or wrong number of arguments for '" + call.text(1) + "'. Try PUBSUB HELP.");
        }
        call.reply()
                .bulks(broker.audience(topic).names().stream()
                        .filter(name -> call.size() == 2 || Glob.isMatch(call.word(2), name))
                        .toList());
    }

    private void countSubscribers(Call call, Topic topic) {
        List<Slice> names = call.wordsFrom(2);
        call.reply().array(2L * names.size());
        for (Slice name : names) {
            call.reply().bulk(name);
            call.reply().integer(broker.audience(topic).get(name).size());
        }
    }
}

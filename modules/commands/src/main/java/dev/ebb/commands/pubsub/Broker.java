package dev.ebb.commands.pubsub;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.NamedSets;
import dev.ebb.commands.Pushes;
import dev.ebb.commands.Session;
import dev.ebb.resp.RespWriter;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Knows who listens to what, and delivers messages to them. */
public final class Broker {
    private final Pushes pushes;
    private final NamedSets<Session> channels = new NamedSets<>();
    private final NamedSets<Session> patterns = new NamedSets<>();
    private final NamedSets<Session> shardChannels = new NamedSets<>();
    private final Set<Slice> reserved = new HashSet<>();
    private Runnable audienceChanged = () -> {};
    private MessageRelay relay = (topic, channel, message) -> false;
    private int subscriberCount;
    private boolean isMuted;

    public Broker(Pushes pushes, Statistics statistics) {
        this.pushes = pushes;
        statistics.add(Section.CLIENTS, report -> report.field("pubsub_clients", subscriberCount));
        statistics.add(
                Section.STATS,
                report -> report.field("pubsub_channels", channels.names().size())
                        .field("pubsub_patterns", patterns.names().size())
                        .field("pubsubshard_channels", shardChannels.names().size()));
    }

    /** Returns the number of deliveries: a client gets one for the channel, and one for each pattern that matches. */
    public int publish(Slice channel, Slice message) {
        int deliveries = deliver(channels.get(channel), Topic.CHANNEL.message, channel, message);
        for (Slice pattern : patterns.names()) {
            if (Glob.isMatch(pattern, channel)) {
                deliveries += deliver(patterns.get(pattern), Topic.PATTERN.message, pattern, channel, message);
            }
        }
        return deliveries;
    }

    /** Publishes on a channel or a shard channel, to this server's listeners. */
    public int publish(Topic topic, Slice channel, Slice message) {
        return topic == Topic.SHARD_CHANNEL
                ? deliver(shardChannels.get(channel), topic.message, channel, message)
                : publish(channel, message);
    }

    public void relayThrough(MessageRelay newRelay) {
        relay = newRelay;
    }

    /** Ends every subscription to some shard channels, and tells each client as if it had asked for that. */
    public void closeShardChannels(Predicate<Slice> isClosed) {
        for (Slice channel : shardChannels.names().stream().filter(isClosed).toList()) {
            for (Session session : List.copyOf(shardChannels.get(channel))) {
                Subscriber subscriber = requireNonNull(session.state(Subscriber.class));
                subscriber.remove(Topic.SHARD_CHANNEL, channel);
                int left = subscriber.countWith(Topic.SHARD_CHANNEL);
                pushes.send(session, out -> confirm(out, Topic.SHARD_CHANNEL.unsubscribe, channel, left));
            }
        }
    }

    /** Keeps these channels for the server's own messages: PUBLISH is refused on them. */
    public void reserve(List<String> names) {
        names.forEach(name -> reserved.add(Slice.of(name)));
    }

    /** Publishes to those of the listeners that pass a test. */
    public void publish(Slice channel, Slice message, Predicate<Session> isRecipient) {
        deliver(those(channels.get(channel), isRecipient), Topic.CHANNEL.message, channel, message);
        for (Slice pattern : patterns.names()) {
            if (Glob.isMatch(pattern, channel)) {
                deliver(those(patterns.get(pattern), isRecipient), Topic.PATTERN.message, pattern, channel, message);
            }
        }
    }

    /** While it is muted, messages reach nobody. */
    public void setMuted(boolean muted) {
        isMuted = muted;
    }

    boolean isReserved(Slice channel) {
        return !reserved.isEmpty() && reserved.contains(channel);
    }

    MessageRelay relay() {
        return relay;
    }

    /** Writes the confirmation that a subscription has begun or ended. */
    static void confirm(RespWriter out, Slice action, @Nullable Slice name, int subscriptions) {
        out.push(3);
        out.bulk(action);
        out.bulkOrNil(name);
        out.integer(subscriptions);
    }

    NamedSets<Session> audience(Topic topic) {
        return switch (topic) {
            case CHANNEL -> channels;
            case PATTERN -> patterns;
            case SHARD_CHANNEL -> shardChannels;
        };
    }

    boolean hasSubscribers() {
        return subscriberCount > 0;
    }

    /** Sets what runs when a client becomes a subscriber or stops being one. */
    void onAudienceChange(Runnable listener) {
        audienceChanged = listener;
    }

    /** The session's subscriptions, to which the caller is about to add. */
    Subscriber join(Session session) {
        Subscriber subscriber = session.state(Subscriber.class);
        if (subscriber != null) {
            return subscriber;
        }
        session.setSubscribed(true);
        subscriberCount++;
        audienceChanged.run();
        return session.attach(new Subscriber(this, session));
    }

    void left(Session session) {
        session.setSubscribed(false);
        subscriberCount--;
        audienceChanged.run();
    }

    private static List<Session> those(Set<Session> sessions, Predicate<Session> test) {
        return sessions.stream().filter(test).toList();
    }

    private int deliver(Collection<Session> sessions, Slice... words) {
        if (sessions.isEmpty() || isMuted) {
            return 0;
        }
        Consumer<RespWriter> message = out -> {
            out.push(words.length);
            for (Slice word : words) {
                out.bulk(word);
            }
        };
        sessions.forEach(session -> pushes.send(session, message));
        return sessions.size();
    }
}

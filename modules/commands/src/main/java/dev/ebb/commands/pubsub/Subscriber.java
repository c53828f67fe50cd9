package dev.ebb.commands.pubsub;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One client's subscriptions. A session has this state exactly while it has any. */
public final class Subscriber implements SessionState {
    private final Broker broker;
    private final Session session;
    private final Map<Topic, Set<Slice>> names = new EnumMap<>(Topic.class);

    Subscriber(Broker broker, Session session) {
        this.broker = broker;
        this.session = session;
        Stream.of(Topic.values()).forEach(topic -> names.put(topic, new LinkedHashSet<>()));
    }

    /** A copy, oldest first. */
    public List<Slice> names(Topic topic) {
        return List.copyOf(subscribed(topic));
    }

    @Override
    public void release() {
        names.forEach((topic, all) -> all.forEach(name -> broker.audience(topic).remove(name, session)));
        names.values().forEach(all -> all.forEach(session::refund));
        broker.left(session);
    }

    @Override
    public String flags() {
        return "P";
    }

    @Override
    public void describe(Map<String, String> fields) {
        names.forEach((topic, all) -> fields.put(topic.field, Integer.toString(all.size())));
    }

    void add(Topic topic, Slice name) {
        Slice kept = name.copy();
        if (subscribed(topic).add(kept)) {
            broker.audience(topic).add(kept, session);
            session.charge(kept);
        }
    }

    void remove(Topic topic, Slice name) {
        if (subscribed(topic).remove(name)) {
            broker.audience(topic).remove(name, session);
            session.refund(name);
        }
        if (names.values().stream().allMatch(Set::isEmpty)) {
            session.detach(this);
        }
    }

    /** The figure in a confirmation: channels and patterns are counted together, and shard channels apart. */
    int countWith(Topic topic) {
        return topic == Topic.SHARD_CHANNEL
                ? subscribed(topic).size()
                : subscribed(Topic.CHANNEL).size() + subscribed(Topic.PATTERN).size();
    }

    private Set<Slice> subscribed(Topic topic) {
        return requireNonNull(names.get(topic));
    }
}

package dev.ebb.commands.pubsub;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import java.util.Set;

/** Publishes what happens to keys. It listens to the keyspace only while that is asked for and someone could hear. */
public final class Notifications implements ChangeListener {
    private final Keyspace keyspace;
    private final Broker broker;
    private final Directive<Set<Notice>> wanted;
    private final ByteSink channel = new ByteSink();

    private Notifications(Keyspace keyspace, Broker broker, Directives directives) {
        this.keyspace = keyspace;
        this.broker = broker;
        wanted = directives.declare(
                "notify-keyspace-events",
                new Notice.Letters(),
                Set.of(),
                "Which changes to keys are published, and on which channels. [Messaging](messaging.md) explains the letters.");
    }

    public static void install(Keyspace keyspace, Broker broker, Directives directives) {
        Notifications notifications = new Notifications(keyspace, broker, directives);
        notifications.wanted.onChange(notifications::listenIfNeeded);
        broker.onAudienceChange(notifications::listenIfNeeded);
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        publish(Notice.of(event.category()), database, key, event.name());
    }

    @Override
    public void missed(Database database, Slice key) {
        publish(Notice.MISS, database, key, "keymiss");
    }

    private void listenIfNeeded() {
        if (broker.hasSubscribers() && !wanted.get().isEmpty()) {
            keyspace.listen(this);
        } else {
            keyspace.stopListening(this);
        }
    }

    private void publish(Notice notice, Database database, Slice key, String eventName) {
        Set<Notice> notices = wanted.get();
        if (!notices.contains(notice) || keyspace.slots().isHidden(key)) {
            return;
        }
        Slice event = Slice.of(eventName);
        if (notices.contains(Notice.ON_KEYSPACE_CHANNEL)) {
            broker.publish(channel("__keyspace@", database, key), event);
        }
        if (notices.contains(Notice.ON_KEYEVENT_CHANNEL)) {
            broker.publish(channel("__keyevent@", database, event), key);
        }
    }

    private Slice channel(String prefix, Database database, Slice subject) {
        channel.clear();
        channel.append(prefix);
        channel.appendDecimal(database.index());
        channel.append("__:");
        channel.append(subject);
        return channel.view();
    }
}

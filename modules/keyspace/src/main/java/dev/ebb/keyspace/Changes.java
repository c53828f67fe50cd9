package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Counts the changes to the data, and tells the listeners. A listener is registered only while it is needed, so most
 * changes have none.
 */
final class Changes implements ChangeListener {
    private ChangeListener[] all = {};
    private long count;

    long count() {
        return count;
    }

    void count(long more) {
        count += more;
    }

    boolean hasListeners() {
        return all.length > 0;
    }

    void addListener(ChangeListener listener) {
        if (!Arrays.asList(all).contains(listener)) {
            ChangeListener[] more = Arrays.copyOf(all, all.length + 1);
            more[all.length] = listener;
            all = more;
        }
    }

    /** A listener may remove itself while it is being told of a change, so the array is replaced and never changed. */
    void removeListener(ChangeListener listener) {
        List<ChangeListener> rest = new ArrayList<>(Arrays.asList(all));
        rest.remove(listener);
        all = rest.toArray(new ChangeListener[0]);
    }

    /** Counts a change that a command has made, and tells of it. */
    void announce(Database database, Slice key, KeyEvent event, boolean isNew) {
        if (database.isStaging()) {
            return;
        }
        count++;
        if (event.category() != KeyEvent.Category.NONE) {
            if (isNew) {
                changed(database, key, KeyEvent.NEW);
            }
            changed(database, key, event);
        }
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        for (ChangeListener listener : all) {
            listener.changed(database, key, event);
        }
    }

    @Override
    public void missed(Database database, Slice key) {
        for (ChangeListener listener : all) {
            listener.missed(database, key);
        }
    }

    @Override
    public void flushing(Database database) {
        for (ChangeListener listener : all) {
            listener.flushing(database);
        }
    }

    @Override
    public void released(SlotSet slots) {
        for (ChangeListener listener : all) {
            listener.released(slots);
        }
    }

    @Override
    public void swapped(Database one, Database other) {
        for (ChangeListener listener : all) {
            listener.swapped(one, other);
        }
    }
}

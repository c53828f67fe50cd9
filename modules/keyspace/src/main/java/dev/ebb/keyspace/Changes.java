package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import java.util.stream.Stream;

/** Counts the changes to the data, and tells the listeners. They come and go, so that most changes are told to no one. */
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
        all = Stream.concat(Stream.of(all), Stream.of(listener)).distinct().toArray(ChangeListener[]::new);
    }

    void removeListener(ChangeListener listener) {
        all = Stream.of(all).filter(other -> !other.equals(listener)).toArray(ChangeListener[]::new);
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
    public void swapped(Database one, Database other) {
        for (ChangeListener listener : all) {
            listener.swapped(one, other);
        }
    }
}

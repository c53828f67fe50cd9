package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import java.util.stream.Stream;

/** Tells each listener in turn. They come and go with their use, so that most changes are told to no one. */
final class ChangeListeners implements ChangeListener {
    private ChangeListener[] all = {};

    void add(ChangeListener listener) {
        all = Stream.concat(Stream.of(all), Stream.of(listener)).distinct().toArray(ChangeListener[]::new);
    }

    void remove(ChangeListener listener) {
        all = Stream.of(all).filter(other -> !other.equals(listener)).toArray(ChangeListener[]::new);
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

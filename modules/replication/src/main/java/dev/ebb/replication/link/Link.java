package dev.ebb.replication.link;

import dev.ebb.base.bytes.Slice;

/** A connection to another server. Whatever happens on it is followed by a turn of the keyspace's thread. */
public interface Link {
    /** Copies the bytes and starts sending them. It takes any amount, so bulk senders ask {@link #hasRoom()} first. */
    void send(Slice bytes);

    boolean hasRoom();

    /** Closes now, dropping what has not been sent. */
    void close();

    default void send(String text) {
        send(Slice.of(text));
    }
}

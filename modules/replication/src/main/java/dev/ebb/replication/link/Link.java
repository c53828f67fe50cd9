package dev.ebb.replication.link;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A connection to another server. Whatever happens on it is followed by a turn of the keyspace's thread. */
public interface Link {
    /** Copies the bytes and starts sending them. It takes any amount, so bulk senders ask {@link #hasRoom()} first. */
    void send(byte[] bytes, int from, int length);

    boolean hasRoom();

    /** Closes now, dropping what has not been sent. */
    void close();

    default void send(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        send(bytes, 0, bytes.length);
    }
}

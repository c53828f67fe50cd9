package dev.ebb.commands;

import java.util.Map;

/** Whatever is at the other end of a session. */
public interface Peer {
    /** The peer of a session that replays a log or a replication stream, and so has no client. */
    Peer NONE = new Peer() {};

    /** Something has happened outside its own commands: there are replies to send, or its wait is over. */
    default void wake() {}

    /** Asks for another turn at once, because a chore has got work that may have come too late for this one. */
    default void requestTurn() {}

    /** Whether it has hung up or is being closed, though its session has yet to end. */
    default boolean isLeaving() {
        return false;
    }

    /** Whether its replies may grow by so many bytes. If not, they are cut short, and it has to be closed. */
    default boolean admitsReplyBytes(long count) {
        return true;
    }

    /** Counts heap that is kept for it between commands, or freed if negative. Returns false if it has to go. */
    default boolean admitsKeptBytes(long count) {
        return true;
    }

    /** Takes no more requests, and closes once the replies so far have been sent. */
    default void closeAfterReplies() {}

    /** Closes now, dropping unsent replies. */
    default void close() {}

    /** Sets its fields in CLIENT LIST. */
    default void describe(Map<String, String> fields) {}

    /** As {@code host:port}. */
    default String address() {
        return "?:0";
    }

    /** The server's end, as {@code host:port}. */
    default String localAddress() {
        return "?:0";
    }

    /** Whether it came over loopback or a Unix socket. */
    default boolean isLocal() {
        return true;
    }
}

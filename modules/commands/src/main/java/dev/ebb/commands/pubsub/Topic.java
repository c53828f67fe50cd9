package dev.ebb.commands.pubsub;

import dev.ebb.base.bytes.Slice;

/** The kinds of thing that a client can subscribe to. Each has its own names, commands and messages. */
public enum Topic {
    CHANNEL(""),
    PATTERN("p"),
    SHARD_CHANNEL("s");

    final Slice subscribe;
    final Slice unsubscribe;
    final Slice message;
    /** Its count's name in CLIENT LIST. */
    final String field;

    Topic(String letter) {
        subscribe = Slice.of(letter + "subscribe");
        unsubscribe = Slice.of(letter + "unsubscribe");
        message = Slice.of(letter + "message");
        field = letter + "sub";
    }
}

package dev.ebb.commands.pubsub;

import dev.ebb.base.bytes.Slice;

/** Takes what clients publish to other servers, in place of the effect stream. Keyspace notifications never come here. */
public interface MessageRelay {
    /**
     * It refuses a message by throwing a command's error, before any subscriber has got it.
     *
     * @return false to leave the message to the effect stream
     */
    boolean take(Topic topic, Slice channel, Slice message);
}

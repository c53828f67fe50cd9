package dev.ebb.sharding.links;

import dev.ebb.consensus.raft.Links;

/** What a call between shards is about. The names go over the network, so they never change. */
public enum Subject {
    /** From each leader to every node: who leads its shard, and which slots that owns. */
    ANNOUNCE(Links.Topic.SHARD),

    /** From shard 0 to a group that is to become a shard. */
    JOIN(Links.Topic.SHARD),

    /** From shard 0 to a group that is joining: the next of its functions and loaded scripts. */
    PROVISION(Links.Topic.SHARD_DATA),

    /** To shard 0: the users that it has committed. */
    FETCH_USERS(Links.Topic.SHARD),

    /** To shard 0: a change of users that a client has sent to another shard. */
    CHANGE_USERS(Links.Topic.SHARD),

    /** To a move's source: begin it, or abort it, and say how it stands. */
    EXPORT(Links.Topic.SHARD),

    /** From a move's source to its target: get ready for the data. */
    IMPORT(Links.Topic.SHARD),

    /** The next bytes of a move's data. */
    PIECE(Links.Topic.SHARD_DATA),

    /** To a move's target: the outcome that the source has committed. */
    SETTLE(Links.Topic.SHARD),

    /** From a shard that was restored from a backup to another's leader: what does its log say? */
    RECORD(Links.Topic.SHARD),
    /** From any node to any other: the next of the messages that its clients have published. */
    PUBLISH(Links.Topic.SHARD_MESSAGES);

    final Links.Topic topic;

    Subject(Links.Topic topic) {
        this.topic = topic;
    }
}

package dev.ebb.consensus.raft;

import dev.ebb.consensus.setup.PeerAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Ebb's own calls between members. They share the Raft port, and so its routes and its TLS. Any thread may call. */
public interface Links {
    /** What a call is about. The names go over the network, so they never change. */
    enum Topic {
        /** Trades reports of how the two members are doing. */
        REPORT,
        /** Asks for the peer's Raft term. */
        TERM,
        /** Asks for digests of the peer's settings. */
        SETTINGS,
        /** Passes a change of users, scripts or settings on to the leader. */
        PROPOSAL,

        /** Between the groups of a sharded cluster: announcements, and the steps of a move. */
        SHARD,

        /** Carries the data of a move. It has its own stream, so that no announcement queues behind that. */
        SHARD_DATA,

        /** Carries published messages between the nodes of a sharded cluster. */
        SHARD_MESSAGES
    }

    /** It runs on a thread of the network, which it must not hold up. */
    interface Handler {
        CompletableFuture<byte[]> answer(byte[] request);
    }

    /**
     * The request arrives once at most. The call fails if the peer cannot be reached or has not answered in time, and
     * with an {@link OlderReleaseException} if the peer's release lacks the topic.
     */
    CompletableFuture<byte[]> call(PeerAddress peer, Topic topic, byte[] request, Duration patience);

    /** Until a topic has its handler, calls about it fail as if this node were down. */
    void serve(Topic topic, Handler handler);
}

package dev.ebb.replication.link;

/** A primary's end of a link. */
public interface ReplicaLink extends Link {
    /** Closes once all has been sent. */
    void finish();
}

package dev.ebb.replication.link;

/** A replica's end of a link. */
public interface PrimaryLink extends Link {
    /** While this is off the primary is held back, though bytes that were already read may still be delivered. */
    void setReading(boolean reads);
}

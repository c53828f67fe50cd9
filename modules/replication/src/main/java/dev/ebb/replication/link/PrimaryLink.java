package dev.ebb.replication.link;

/** A replica's end of a link. */
public interface PrimaryLink extends Link {
    /**
     * Stops or resumes reading the socket, which applies back pressure to the primary. Bytes that were already read may
     * still be delivered.
     */
    void setReading(boolean reads);
}

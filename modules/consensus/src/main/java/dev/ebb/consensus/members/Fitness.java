package dev.ebb.consensus.members;

/**
 * Whether a member could serve as the leader at once, or what is in the way. The names go over the network, and a member
 * cannot read a report with one that it lacks. So a later release has to say more in a new word of {@link MemberReport}.
 */
public enum Fitness {
    FIT("is fit"),
    LOADING("has yet to catch up"),
    BUSY("is stuck in a script or a slow command"),
    DISK_STALLED("has a disk that has stalled"),
    CANNOT_APPLY("cannot apply an entry of the log"),
    STOPPING("is shutting down");

    private final String predicate;

    Fitness(String predicate) {
        this.predicate = predicate;
    }

    /** Completes a sentence that starts with the member's name. */
    public String predicate() {
        return predicate;
    }
}

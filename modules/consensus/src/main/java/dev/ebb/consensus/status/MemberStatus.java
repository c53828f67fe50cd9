package dev.ebb.consensus.status;

import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.setup.PeerAddress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One member, as this node sees it.
 *
 * @param fitness null while the member is silent
 * @param storedIndex the last entry that the leader knows it to have on disk, or -1
 * @param appliedIndex how far it is likely to have applied the log, or -1
 * @param lagEntries how many committed entries it has yet to apply
 * @param lastContactMs for how long this node, or else the leader, has not heard from it
 */
public record MemberStatus(
        PeerAddress peer,
        boolean leads,
        @Nullable Fitness fitness,
        long storedIndex,
        long appliedIndex,
        long lagEntries,
        long lastContactMs,
        boolean hasDamagedFolder) {
    public String name() {
        return peer.name();
    }

    public String host() {
        return peer.address().host();
    }

    public String port() {
        return Integer.toString(peer.address().port());
    }

    public String role() {
        return leads ? "leader" : "follower";
    }

    public boolean isSilent() {
        return fitness == null;
    }

    public boolean isFit() {
        return fitness == Fitness.FIT;
    }

    /** One word, such as {@code fit}, {@code disk-stalled} or {@code silent}. */
    public String state() {
        return fitness == null
                ? "silent"
                : fitness.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

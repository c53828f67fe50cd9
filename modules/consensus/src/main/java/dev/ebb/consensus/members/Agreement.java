package dev.ebb.consensus.members;

import dev.ebb.consensus.setup.PeerAddress;
import java.util.List;
import java.util.Optional;

/**
 * Members must have the same {@code databases}, or some could not apply what others write. A node leads only if a
 * majority has its value, so one that differs from a serving leader, or from a majority, is the odd one out.
 */
public final class Agreement {
    private final PeerMonitor peers;
    private final int databases;

    public Agreement(PeerMonitor peers, int databases) {
        this.peers = peers;
        this.databases = databases;
    }

    /**
     * Whether a majority, this node included, has this node's {@code databases}. A member of an older release does not
     * report its value, and counts as agreeing.
     */
    public boolean hasMajority() {
        List<PeerAddress> others = peers.others();
        long agreeing = others.stream()
                .flatMap(peer -> peers.contact(peer.name()).stream())
                .filter(this::agreesWith)
                .count();
        return agreeing + 1 > (others.size() + 1) / 2;
    }

    public boolean agreesWith(Contact contact) {
        return contact.report() == null || contact.report().databases() == databases;
    }

    /** Why the group refuses this node, if it does. */
    public Optional<String> refusal() {
        List<PeerAddress> others = peers.others();
        List<MemberReport> differing = others.stream()
                .flatMap(peer -> peers.recentContact(peer.name()).map(Contact::report).stream())
                .filter(report -> report.databases() != databases)
                .toList();
        return differing.stream()
                .filter(report -> report.serves() || differing.size() > (others.size() + 1) / 2)
                .findFirst()
                .map(this::difference);
    }

    String difference(MemberReport other) {
        return "its `databases` is " + databases + ", and that of " + other.name() + " is " + other.databases()
                + ". All members must have the same";
    }
}

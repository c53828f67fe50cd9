package dev.ebb.consensus.state;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.members.Contact;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.setup.PeerAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds out whether every member can read the newer formats of log entry, which release 0.1.0 cannot.
 *
 * <p>A listed peer that is no member counts too, as it may be about to join: a new group serves as soon as it has two
 * members. But it may also have been removed for good, so it counts only while it answers.
 */
public final class UpgradeCheck {
    private static final long ROUND_MS = 1000;
    private static final long OUTSIDER_MEMORY_MS = 30_000;

    /** What is known of a peer's release, from best to worst. The group's finding is the worst of its peers'. */
    enum Finding {
        UPGRADED,
        /** The first call to a peer is under way. */
        PENDING,
        /** A member has not answered since this node started. */
        SILENT,
        OLDER
    }

    private final Set<String> tried = ConcurrentHashMap.newKeySet();
    private final List<PeerAddress> listed;
    private final PeerMonitor peers;
    private final Clock clock;
    private long nextRoundMs = Long.MIN_VALUE;

    /** @param listed the value of {@code consensus-peers} */
    public UpgradeCheck(PeerAddress self, List<PeerAddress> listed, PeerMonitor peers, Clock clock) {
        this.listed = listed.stream().filter(peer -> !peer.equals(self)).toList();
        this.peers = peers;
        this.clock = clock;
    }

    /** Asks the peers that the monitor has not heard from lately. It is needed only until the log has been seeded. */
    @SuppressWarnings("FutureReturnValueIgnored") // The monitor keeps the answer.
    void advance() {
        if (clock.monotonicMs() >= nextRoundMs) {
            nextRoundMs = clock.monotonicMs() + ROUND_MS;
            all().filter(peer -> peers.recentContact(peer.name()).isEmpty())
                    .forEach(peer -> peers.ask(peer).whenComplete((contact, failure) -> tried.add(peer.name())));
        }
    }

    Finding finding() {
        return all().map(peer -> findingOf(peer, LogEntry.STATE_FORMAT))
                .max(Comparator.naturalOrder())
                .orElse(Finding.UPGRADED);
    }

    /** The names of the peers that are not known to have been upgraded. */
    List<String> awaited() {
        return namesOf(LogEntry.STATE_FORMAT, finding -> finding != Finding.UPGRADED);
    }

    /** The names of the peers whose finding for a format of log entry passes the test. */
    List<String> namesOf(int format, Predicate<Finding> test) {
        return all().filter(peer -> test.test(findingOf(peer, format)))
                .map(PeerAddress::name)
                .toList();
    }

    private Stream<PeerAddress> all() {
        return Stream.concat(peers.others().stream(), listed.stream()).distinct();
    }

    private Finding findingOf(PeerAddress peer, int format) {
        boolean isMember = peers.others().contains(peer);
        Optional<Contact> contact = peers.contact(peer.name());
        if (contact.isPresent()) {
            boolean counts = isMember || peers.ageMs(contact.get()) < OUTSIDER_MEMORY_MS;
            return counts && contact.get().level() < format ? Finding.OLDER : Finding.UPGRADED;
        }
        if (!tried.contains(peer.name())) {
            return Finding.PENDING;
        }
        return isMember ? Finding.SILENT : Finding.UPGRADED;
    }
}

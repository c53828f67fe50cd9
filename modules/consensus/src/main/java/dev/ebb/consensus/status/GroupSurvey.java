package dev.ebb.consensus.status;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.members.Contact;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.members.MemberReport;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.members.Vitals;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.setup.PeerAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out how each member is doing, from its own last report and from what the leader's Raft sees of it. Commands,
 * INFO and the log all take their figures from here, so they agree. Any thread may ask.
 *
 * <p>A member is silent once either this node or the leader has not heard from it for an election time-out: one that
 * answers this node and not the leader gets no writes. A member of an older release sends no reports, so it is taken to
 * be fit while it answers.
 */
public final class GroupSurvey {
    private final PeerAddress self;
    private final Vitals vitals;
    private final PeerMonitor peers;
    private final Raft raft;
    private final Clock clock;
    private final long electionMs;
    private final long startMs;

    public GroupSurvey(
            PeerAddress self, Vitals vitals, PeerMonitor peers, Raft raft, Clock clock, Duration electionTimeout) {
        this.self = self;
        this.vitals = vitals;
        this.peers = peers;
        this.raft = raft;
        this.clock = clock;
        electionMs = electionTimeout.toMillis();
        startMs = clock.monotonicMs();
    }

    public GroupStatus take(@Nullable String leaderName) {
        MemberReport report = vitals.report();
        List<PeerAddress> others = peers.others();
        LeaderView view = leaderView(leaderName, report, others);
        MemberStatus own = statusOf(self, report, report.fitness(), 0, view);
        return new GroupStatus(
                own,
                Stream.concat(Stream.of(own), others.stream().map(peer -> ofOther(peer, view)))
                        .sorted(Comparator.comparing(MemberStatus::name))
                        .toList());
    }

    /** The commit index and the followers' progress are of one moment, so that their difference is a true lag. */
    private record LeaderView(@Nullable String name, long committedIndex, List<FollowerProgress> followers) {
        Optional<FollowerProgress> progressOf(PeerAddress peer) {
            return followers.stream()
                    .filter(follower -> follower.name().equals(peer.name()))
                    .findFirst();
        }
    }

    private LeaderView leaderView(@Nullable String leaderName, MemberReport own, List<PeerAddress> others) {
        List<MemberReport> reports = Stream.concat(
                        Stream.of(own),
                        others.stream().flatMap(peer -> peers.recentContact(peer.name()).map(Contact::report).stream()))
                .toList();
        return reports.stream()
                .filter(report -> report.name().equals(leaderName))
                .findFirst()
                .map(leader -> new LeaderView(leaderName, leader.committedIndex(), leader.followers()))
                .orElseGet(() -> new LeaderView(
                        leaderName,
                        reports.stream()
                                .mapToLong(MemberReport::committedIndex)
                                .max()
                                .orElseThrow(),
                        List.of()));
    }

    private MemberStatus ofOther(PeerAddress peer, LeaderView view) {
        Optional<Contact> contact = peers.contact(peer.name());
        MemberReport report = contact.map(Contact::report).orElse(null);
        long lastContactMs = Math.max(
                contact.map(peers::ageMs).orElse(clock.monotonicMs() - startMs),
                view.progressOf(peer).map(FollowerProgress::silentMs).orElse(0L));
        if (contact.isEmpty() || lastContactMs > electionMs) {
            return statusOf(peer, report, null, lastContactMs, view);
        }
        return statusOf(peer, report, report == null ? Fitness.FIT : report.fitness(), lastContactMs, view);
    }

    private MemberStatus statusOf(
            PeerAddress peer,
            @Nullable MemberReport report,
            @Nullable Fitness fitness,
            long lastContactMs,
            LeaderView view) {
        boolean leads = peer.name().equals(view.name);
        long applied = leads ? view.committedIndex : Math.min(view.committedIndex, appliedIndex(peer, report, view));
        return new MemberStatus(
                peer,
                leads,
                fitness,
                view.progressOf(peer).map(FollowerProgress::matchIndex).orElse(-1L),
                applied,
                view.committedIndex - applied,
                lastContactMs,
                report != null && report.hasDamagedFolder());
    }

    /** A member's report is older than the leader's view, so only the backlog that it had then is taken from it. */
    private long appliedIndex(PeerAddress peer, @Nullable MemberReport report, LeaderView view) {
        Optional<Long> stored = view.progressOf(peer).map(FollowerProgress::matchIndex);
        if (report == null) {
            return stored.orElseGet(() -> raft.committedIndexOf(peer.name()));
        }
        long backlog = report.committedIndex() - report.appliedIndex();
        return Math.max(report.appliedIndex(), stored.orElse(-1L) - Math.max(0, backlog));
    }
}

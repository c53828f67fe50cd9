package dev.ebb.consensus.members;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.FollowerProgress;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.OlderReleaseException;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.setup.PeerAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What this node knows of the other members. Each pair exchanges {@link MemberReport}s several times per election
 * time-out, and at once when the fitness of either changes. None of that needs the server's thread, and any thread may
 * call.
 */
public final class PeerMonitor {
    private static final int REPORTS_PER_TIMEOUT = 4;

    private final Map<String, Contact> contacts = new ConcurrentHashMap<>();
    private final Set<String> beingAsked = ConcurrentHashMap.newKeySet();
    /** This node's fitness, as each peer was last told it. */
    private final Map<String, Fitness> told = new ConcurrentHashMap<>();

    private final PeerAddress self;
    private final Vitals vitals;
    private final Raft raft;
    private final Links links;
    private final Clock clock;
    private final Duration timeout;

    public PeerMonitor(PeerAddress self, Vitals vitals, Raft raft, Links links, Clock clock, Duration electionTimeout) {
        this.self = self;
        this.vitals = vitals;
        this.raft = raft;
        this.links = links;
        this.clock = clock;
        timeout = electionTimeout;
        links.serve(Links.Topic.REPORT, request -> {
            MemberReport theirs = MemberReport.decode(request);
            contacts.put(theirs.name(), new Contact(clock.monotonicMs(), theirs));
            return CompletableFuture.completedFuture(reportTo(theirs.name()));
        });
    }

    /** Starts an exchange of reports with each peer that is due for one. */
    @SuppressWarnings("FutureReturnValueIgnored") // A peer that does not answer just stays silent.
    public void advance() {
        Fitness fitness = vitals.fitness();
        for (PeerAddress peer : others()) {
            boolean isDue = told.get(peer.name()) != fitness
                    || contact(peer.name())
                            .map(last -> ageMs(last) >= timeout.toMillis() / REPORTS_PER_TIMEOUT)
                            .orElse(true);
            if (isDue && beingAsked.add(peer.name())) {
                ask(peer).whenComplete((contact, failure) -> beingAsked.remove(peer.name()));
            }
        }
    }

    /** Exchanges reports with a peer now. The peer's report is fresh: it was made after this call began. */
    public CompletableFuture<Contact> ask(PeerAddress peer) {
        return links.call(peer, Links.Topic.REPORT, reportTo(peer.name()), timeout)
                .thenApply(answer -> new Contact(clock.monotonicMs(), MemberReport.decode(answer)))
                .exceptionallyCompose(failure -> Failures.cause(failure) instanceof OlderReleaseException
                        ? CompletableFuture.completedFuture(new Contact(clock.monotonicMs(), null))
                        : CompletableFuture.failedFuture(failure))
                .thenApply(contact -> {
                    contacts.put(peer.name(), contact);
                    return contact;
                });
    }

    /** The members but this node. */
    public List<PeerAddress> others() {
        return raft.members().stream().filter(peer -> !peer.equals(self)).toList();
    }

    /** The last contact, however long ago, since this node started. */
    public Optional<Contact> contact(String name) {
        return Optional.ofNullable(contacts.get(name));
    }

    public long ageMs(Contact contact) {
        return clock.monotonicMs() - contact.atMs();
    }

    /** The last contact, if it was within an election time-out. */
    public Optional<Contact> recentContact(String name) {
        return contact(name).filter(contact -> ageMs(contact) <= timeout.toMillis());
    }

    /** On the leader, the followers whose Raft has answered within an election time-out. */
    public List<FollowerProgress> liveFollowers() {
        List<String> names = others().stream().map(PeerAddress::name).toList();
        return raft.followers().stream()
                .filter(follower -> names.contains(follower.name()) && follower.silentMs() <= timeout.toMillis())
                .toList();
    }

    /**
     * On the leader, the names of the followers that are fit to take over, the fittest first. A member of an older
     * release cannot say how it is doing, so it is taken to be fit, and comes last.
     */
    public List<String> heirs() {
        return liveFollowers().stream()
                .filter(follower -> recentContact(follower.name())
                        .filter(contact ->
                                contact.report() == null || contact.report().fitness() == Fitness.FIT)
                        .isPresent())
                .sorted(Comparator.comparingLong(this::estimatedAppliedIndex).reversed())
                .map(FollowerProgress::name)
                .toList();
    }

    /** How far a follower is likely to have applied the log. Reports differ in age, so its lag at the last one is used. */
    private long estimatedAppliedIndex(FollowerProgress follower) {
        return contact(follower.name())
                .map(Contact::report)
                .map(report -> follower.matchIndex() - (report.committedIndex() - report.appliedIndex()))
                .orElse(-1L);
    }

    private byte[] reportTo(String peer) {
        MemberReport report = vitals.report();
        told.put(peer, report.fitness());
        return report.encode();
    }
}

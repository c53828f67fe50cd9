package dev.ebb.consensus.members;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ebb.base.time.Clock;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.raft.PeerView;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a node with no log becomes a member. It may be one that has lost its disk, whose vote could elect a leader that
 * lacks acknowledged writes. So it has no part in the group, and cannot vote, until either of these holds:
 *
 * <ul>
 *   <li>It is the first peer, and every other has answered that it has neither a log nor a damaged one. It founds the
 *       group alone.
 *   <li>The group has committed a list of members without it. It asks to be added, which Raft does once it has caught up.
 * </ul>
 *
 * <p>Each attempt starts from what is on disk and what the peers say, so one that was cut short needs no clean-up.
 */
public final class Joining {
    private static final Logger LOG = LoggerFactory.getLogger(Joining.class);
    private static final long PAUSE_MS = 200;
    private static final String NO_OBSTACLE = "";

    private final PeerAddress self;
    private final List<PeerAddress> others;
    private final boolean mayFound;
    private final Raft raft;
    private final PeerMonitor peers;
    private final Agreement agreement;
    private final Clock clock;
    private final Executor loop;

    /**
     * The current or last attempt to join. Its result is the obstacle that it met, or {@link #NO_OBSTACLE}. It fails
     * only with an error that no further attempt could get past.
     */
    private CompletableFuture<String> attempt = completedFuture(NO_OBSTACLE);

    private String obstacle = NO_OBSTACLE;
    private long nextAttemptMs = Long.MIN_VALUE;

    public Joining(
            PeerAddress self,
            List<PeerAddress> listed,
            Raft raft,
            PeerMonitor peers,
            Agreement agreement,
            Clock clock,
            Executor loop) {
        this.self = self;
        this.raft = raft;
        this.peers = peers;
        this.agreement = agreement;
        this.clock = clock;
        this.loop = loop;
        others = listed.stream().filter(peer -> !peer.equals(self)).toList();
        mayFound = listed.get(0).equals(self);
    }

    /** @throws IOException if this node can never join */
    public void advance() throws IOException {
        if (attempt.isCompletedExceptionally()) {
            throw new IOException(
                    "it cannot join: " + attempt.exceptionally(Failures::reason).join());
        }
        if (others.isEmpty() && raft.membership() == Membership.NO_LOG && raft.hasDamagedFolder()) {
            throw new IOException("its log has been set aside as damaged, and consensus-peers names no other node that"
                    + " has the data. Restore from consensus.damaged-* with `ebb restore`: see docs/disasters.md");
        }
        if (attempt.isDone() && raft.membership() != Membership.MEMBER && clock.monotonicMs() >= nextAttemptMs) {
            attempt = askAll(others, raft::ask)
                    .thenComposeAsync(this::foundOrJoin, loop)
                    .thenApplyAsync(this::conclude, loop);
        }
    }

    /** What keeps this node out of the group, if the last attempt met anything. */
    public Optional<String> obstacle() {
        return obstacle.equals(NO_OBSTACLE) ? Optional.empty() : Optional.of(obstacle);
    }

    private String conclude(String found) {
        if (found.equals(NO_OBSTACLE)) {
            LOG.info("A member of the group now");
        } else if (!found.equals(obstacle)) {
            LOG.info("Not a member of the group yet: {}", found);
        }
        obstacle = found;
        nextAttemptMs = clock.monotonicMs() + PAUSE_MS;
        return found;
    }

    private CompletableFuture<String> foundOrJoin(Map<PeerAddress, PeerView> views) {
        Optional<PeerAddress> leader = views.values().stream()
                .flatMap(view -> view.leader().stream())
                .filter(named -> views.containsKey(named) || !others.contains(named))
                .findFirst();
        if (leader.isPresent()) {
            return checkSettingsAndJoin(leader.get());
        }
        if (raft.membership() != Membership.NO_LOG || views.values().stream().anyMatch(PeerView::hasLog)) {
            return completedFuture("its members have no leader");
        }
        // The peers' reports are fetched only now, after each has said that it has no log. A peer marks its folder as
        // damaged before it says so, and therefore these reports cannot miss a damaged folder.
        return askAll(List.copyOf(views.keySet()), peers::ask).thenComposeAsync(this::found, loop);
    }

    private CompletableFuture<String> found(Map<PeerAddress, Contact> contacts) {
        List<String> damaged = Stream.concat(
                        raft.hasDamagedFolder() ? Stream.of(self.name()) : Stream.empty(),
                        contacts.values().stream()
                                .flatMap(contact -> Stream.ofNullable(contact.report()))
                                .filter(MemberReport::hasDamagedFolder)
                                .map(MemberReport::name))
                .toList();
        if (!damaged.isEmpty()) {
            return completedFuture("no peer has a sound log, and a new group would lack the data in the damaged"
                    + " folders of " + damaged + ". Restore from one with `ebb restore`, and stop every node before you"
                    + " move them away: see docs/disasters.md");
        }
        List<String> silent = others.stream()
                .filter(peer -> !contacts.containsKey(peer))
                .map(PeerAddress::name)
                .toList();
        if (!silent.isEmpty()) {
            return completedFuture("a new group needs an answer from every peer, and has none from " + silent);
        }
        if (!mayFound) {
            return completedFuture("the first peer has yet to found it");
        }
        LOG.info("Founding a new group");
        List<String> older = others.stream()
                .filter(peer -> requireNonNull(contacts.get(peer)).level() < LogEntry.EXTENDED_FORMAT)
                .map(PeerAddress::name)
                .toList();
        return raft.found(older).thenApply(founded -> NO_OBSTACLE);
    }

    private CompletableFuture<String> checkSettingsAndJoin(PeerAddress leader) {
        if (leader.equals(self)) {
            return join(leader);
        }
        return withAnswer(leader, peers.ask(leader), contact -> {
            MemberReport report = contact.report();
            return report == null || agreement.agreesWith(contact)
                    ? join(leader)
                    : CompletableFuture.failedFuture(new IOException(agreement.difference(report)));
        });
    }

    private CompletableFuture<String> join(PeerAddress leader) {
        return withAnswer(leader, raft.ask(leader), view -> {
            List<PeerAddress> rest = view.members().stream()
                    .filter(member -> !member.name().equals(self.name()))
                    .toList();
            return raft.membership() == Membership.NO_LOG
                    ? leaveAndBegin(leader, view.members(), rest)
                    : askToBeAdded(leader, view.members(), rest);
        });
    }

    /**
     * Has the group commit a list of members without this node, so that no majority counts on its lost log, and then
     * opens an empty log.
     */
    private CompletableFuture<String> leaveAndBegin(
            PeerAddress leader, List<PeerAddress> members, List<PeerAddress> rest) {
        return succeeds(raft.changeMembers(leader, members, rest))
                .thenComposeAsync(
                        hasLeft -> hasLeft
                                ? raft.beginJoining().thenComposeAsync(begun -> join(leader), loop)
                                : completedFuture("the leader " + leader.name()
                                        + " has yet to confirm that the group does not count on this node's lost log"),
                        loop);
    }

    private CompletableFuture<String> askToBeAdded(
            PeerAddress leader, List<PeerAddress> members, List<PeerAddress> rest) {
        List<PeerAddress> all = Stream.concat(rest.stream(), Stream.of(self)).toList();
        return succeeds(raft.changeMembers(leader, members, all))
                .thenComposeAsync(
                        isAdded -> isAdded && isListedForGood()
                                ? raft.finishJoining().thenApply(finished -> NO_OBSTACLE)
                                : completedFuture("it is catching up with the leader " + leader.name()),
                        loop);
    }

    /** The others can commit the new list before this node's disk has it, and a crash would then leave it unlisted. */
    private boolean isListedForGood() {
        return raft.members().contains(self) && !raft.isChangingMembers();
    }

    private <T> CompletableFuture<String> withAnswer(
            PeerAddress leader, CompletableFuture<T> answer, Function<T, CompletableFuture<String>> next) {
        return succeeds(answer)
                .thenComposeAsync(
                        hasAnswered -> hasAnswered
                                ? next.apply(answer.join())
                                : completedFuture("the leader " + leader.name() + " does not answer"),
                        loop);
    }

    /** Gives the answers of those that answer. */
    private static <T> CompletableFuture<Map<PeerAddress, T>> askAll(
            List<PeerAddress> peers, Function<PeerAddress, CompletableFuture<T>> question) {
        CompletableFuture<Map<PeerAddress, T>> all = completedFuture(new LinkedHashMap<>());
        for (PeerAddress peer : peers) {
            CompletableFuture<T> answer = question.apply(peer);
            all = all.thenCombine(succeeds(answer), (answers, hasAnswered) -> {
                if (hasAnswered) {
                    answers.put(peer, answer.join());
                }
                return answers;
            });
        }
        return all;
    }

    private static CompletableFuture<Boolean> succeeds(CompletableFuture<?> request) {
        return request.handle((result, failure) -> {
            if (failure != null) {
                LOG.debug("A request to a peer has failed: {}", Failures.reason(failure));
            }
            return failure == null;
        });
    }
}

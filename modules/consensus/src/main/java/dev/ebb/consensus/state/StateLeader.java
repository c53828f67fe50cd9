package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.CommandException;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.consensus.roles.Leader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One term of leading, for the group's state. A change takes effect at once and goes into the next batch, as a write
 * does. A client's reply waits for that at the gate, and a follower's answer waits here, by the same tickets.
 */
final class StateLeader {
    private record Uncommitted(long ticket, Edition edition) {}

    private record Unanswered(long ticket, Ruling ruling, CompletableFuture<Ruling> answer) {}

    private final Deque<Uncommitted> uncommitted = new ArrayDeque<>();
    private final Deque<Unanswered> unanswered = new ArrayDeque<>();
    private final Leader leader;
    private final SharedLog log;
    private final GroupState state;
    private final Planner planner;
    private final StateInForce inForce;

    StateLeader(Leader leader, SharedLog log, GroupState state, Planner planner, StateInForce inForce) {
        this.leader = leader;
        this.log = log;
        this.state = state;
        this.planner = planner;
        this.inForce = inForce;
    }

    boolean isCongested() {
        return leader.isCongested();
    }

    void seed() {
        make(planner.seed());
    }

    /**
     * For a client of this node.
     *
     * @throws CommandException if the proposal is refused
     */
    Ruling decide(Proposal proposal) {
        Planner.Plan plan = planner.plan(proposal);
        if (!plan.changes().isEmpty() || proposal.type() == Proposal.Type.FENCE) {
            make(plan.changes());
        }
        return plan.ruling();
    }

    /** For a follower. It completes once all that the ruling rests on has committed, or the term has ended. */
    CompletableFuture<Ruling> answer(Proposal proposal) {
        Ruling ruling;
        try {
            ruling = decide(proposal);
        } catch (CommandException refused) {
            ruling = Ruling.error(refused.reply());
        }
        return afterCommit(ruling);
    }

    /** Gives a ruling once all that has been done so far has committed, with the index that a follower has to reach. */
    CompletableFuture<Ruling> afterCommit(Ruling ruling) {
        unanswered.add(new Unanswered(leader.ticket(), ruling, new CompletableFuture<>()));
        return unanswered.getLast().answer;
    }

    /** Returns the changes that it has taken. */
    List<StateChange> copyUsers(Map<String, List<Slice>> users) {
        List<StateChange> changes = planner.copyUsers(users);
        if (!changes.isEmpty()) {
            make(changes);
        }
        return changes;
    }

    void advance() {
        Edition committed = null;
        while (!uncommitted.isEmpty() && uncommitted.element().ticket <= leader.safeTicket()) {
            committed = uncommitted.remove().edition;
        }
        if (committed != null) {
            inForce.noteCommitted(committed);
        }
        while (!unanswered.isEmpty() && unanswered.element().ticket <= leader.safeTicket()) {
            Unanswered next = unanswered.remove();
            next.answer.complete(next.ruling.committedAt(log.committedIndex()));
        }
    }

    void stop() {
        advance();
        inForce.dropUncommitted();
        unanswered.forEach(next -> next.answer.complete(Ruling.unknownOutcome("the leader has lost the lead")));
    }

    private void make(List<StateChange> changes) {
        leader.share(changes);
        state.apply(changes);
        Edition edition = inForce.update();
        long ticket = leader.ticket();
        // The changes of one batch commit together, so only its last edition is needed.
        if (!uncommitted.isEmpty() && uncommitted.getLast().ticket == ticket) {
            uncommitted.removeLast();
        }
        uncommitted.add(new Uncommitted(ticket, edition));
    }
}

package dev.ebb.consensus.state;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Session;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.acl.AccessControl;
import dev.ebb.resp.Request;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Takes a command that changes the group's state along its {@link ProposalRoute}, and sees to its reply. */
final class Proposer {
    /** @param sequel a step that runs on this node once the leader's ruling is known, before the client's reply */
    record Submission(Proposal proposal, Consumer<Ruling> sequel) {
        Submission(Proposal proposal) {
            this(proposal, ruling -> {});
        }
    }

    private final Supplier<ProposalRoute> routing;
    private final Predicate<Proposal> isDecidedElsewhere;
    private final Retries retries;
    private final HeldCommands held;
    private final AccessControl access;
    private final StateInForce inForce;

    /** @param isDecidedElsewhere whether even the leader has to pass a proposal on, to its {@link UserAuthority} */
    Proposer(
            Supplier<ProposalRoute> routing,
            Predicate<Proposal> isDecidedElsewhere,
            Retries retries,
            HeldCommands held,
            AccessControl access,
            StateInForce inForce) {
        this.routing = routing;
        this.isDecidedElsewhere = isDecidedElsewhere;
        this.retries = retries;
        this.held = held;
        this.access = access;
        this.inForce = inForce;
    }

    /**
     * @param local handles the command while the group is not wholly upgraded
     * @param shared otherwise reads what it asks for
     */
    void handle(Call call, Consumer<Call> local, Function<Call, Submission> shared) {
        ProposalRoute route = routing.get();
        if (route instanceof ProposalRoute.Local) {
            local.accept(call);
        } else if (route instanceof ProposalRoute.Here here) {
            handleAsLeader(call, here.leader(), shared.apply(call));
        } else if (!call.maySuspend()) {
            throw Errors.of("this command has to wait for the group's leader, which it cannot do inside MULTI");
        } else if (route instanceof ProposalRoute.Forward) {
            forward(call, shared.apply(call));
        } else {
            held.add(call);
        }
    }

    private void handleAsLeader(Call call, StateLeader leader, Submission submission) {
        if (!isDecidedElsewhere.test(submission.proposal)) {
            call.client().requireCommit();
            Ruling ruling = leader.decide(submission.proposal);
            submission.sequel.accept(ruling);
            ruling.writeTo(call.reply());
        } else if (call.maySuspend()) {
            forward(call, submission);
        } else {
            Ruling refusal = Ruling.error("ERR this command has to wait for shard 0, which it cannot do inside MULTI");
            submission.sequel.accept(refusal);
            throw new CommandException(refusal.text());
        }
    }

    /** A client that loses its rights while its proposal is put off gets no further attempt. */
    private void forward(Call call, Submission submission) {
        Session session = call.session();
        Command command = call.command();
        Request request = call.request().copy();
        Suspension waiting = call.suspend();
        AtomicBoolean isAwaited = new AtomicBoolean(true);
        waiting.onEnd(() -> isAwaited.set(false));
        BooleanSupplier isWanted = () -> isAwaited.get() && access.refusal(session, command, request) == null;
        retries.submit(() -> withAuthor(submission.proposal, session), isWanted, ruling -> {
            submission.sequel.accept(ruling);
            waiting.resume(ruling::writeTo);
        });
    }

    private Proposal withAuthor(Proposal proposal, Session session) {
        return proposal.changesUsers() ? proposal.by(inForce.author(access.userName(session))) : proposal;
    }
}

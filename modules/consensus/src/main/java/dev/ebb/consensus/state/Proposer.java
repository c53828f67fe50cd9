package dev.ebb.consensus.state;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes a command that changes the group's state along its {@link ProposalRoute}, and sees to its reply. */
final class Proposer {
    /** @param sequel runs on this node once the ruling is known, before the reply */
    record Submission(Proposal proposal, Consumer<Ruling> sequel) {
        Submission(Proposal proposal) {
            this(proposal, ruling -> {});
        }
    }

    private final Supplier<ProposalRoute> routing;
    private final Retries retries;
    private final HeldCommands held;

    Proposer(Supplier<ProposalRoute> routing, Retries retries, HeldCommands held) {
        this.routing = routing;
        this.retries = retries;
        this.held = held;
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
            Submission submission = shared.apply(call);
            call.client().requireCommit();
            Ruling ruling = here.leader().decide(submission.proposal);
            submission.sequel.accept(ruling);
            ruling.writeTo(call.reply());
        } else if (!call.maySuspend()) {
            throw Errors.of("this command has to wait for the group's leader, which it cannot do inside MULTI");
        } else if (route instanceof ProposalRoute.Forward) {
            forward(call, shared.apply(call));
        } else {
            held.add(call);
        }
    }

    private void forward(Call call, Submission submission) {
        Suspension waiting = call.suspend();
        AtomicBoolean isAwaited = new AtomicBoolean(true);
        waiting.onEnd(() -> isAwaited.set(false));
        retries.submit(submission.proposal, isAwaited::get, ruling -> {
            submission.sequel.accept(ruling);
            waiting.resume(ruling::writeTo);
        });
    }
}

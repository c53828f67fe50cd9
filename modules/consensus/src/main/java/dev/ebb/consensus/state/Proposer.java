package dev.ebb.consensus.state;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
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
    private final Forwarding forwarding;
    private final HeldCommands held;

    Proposer(Supplier<ProposalRoute> routing, Forwarding forwarding, HeldCommands held) {
        this.routing = routing;
        this.forwarding = forwarding;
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
            Ruling ruling = here.leader().decide(submission.proposal);
            submission.sequel.accept(ruling);
            ruling.writeTo(call.reply());
        } else if (!call.maySuspend()) {
            throw Errors.of("this command has to wait for the group's leader, which it cannot do inside MULTI");
        } else if (route instanceof ProposalRoute.Forward forward) {
            forward(call, forward, shared.apply(call));
        } else {
            held.add(call);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A ruling is never a failure.
    private void forward(Call call, ProposalRoute.Forward route, Submission submission) {
        byte[] request = submission.proposal.encode();
        Suspension waiting = call.suspend();
        forwarding.send(route.leader(), request).thenAccept(ruling -> {
            submission.sequel.accept(ruling);
            waiting.resume(ruling::writeTo);
        });
    }
}

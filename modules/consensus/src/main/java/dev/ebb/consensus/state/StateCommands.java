package dev.ebb.consensus.state;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.acl.Users;
import dev.ebb.consensus.state.Proposer.Submission;
import java.util.List;
import java.util.function.Consumer;

/** What the commands that change users and scripts mean in a group. */
final class StateCommands {
    private final Users users;
    private final Proposer proposer;

    StateCommands(Users users, Proposer proposer) {
        this.users = users;
        this.proposer = proposer;
    }

    void addTo(CommandTable table) {
        table.wrap("acl|setuser", usual -> call -> propose(Proposal.Type.EDIT_USER, call, usual));
        table.wrap("acl|deluser", usual -> call -> propose(Proposal.Type.DELETE_USERS, call, usual));
        table.wrap("script|load", usual -> call -> checkAndPropose(Proposal.Type.LOAD_SCRIPT, call, usual));
        table.wrap("script|flush", usual -> call -> checkAndPropose(Proposal.Type.FLUSH_SCRIPTS, call, usual));
        // A server that has no files of its own, as in the simulation, lacks this command.
        if (table.allWithSubcommands().anyMatch(command -> command.name().equals("acl|load"))) {
            table.wrap("acl|load", usual -> call -> loadUsers(call, usual));
        }
    }

    private void propose(Proposal.Type type, Call call, Consumer<Call> usual) {
        proposer.handle(call, usual, same -> asGiven(type, call));
    }

    /**
     * Validates the command by running its usual handler and discarding the reply, and then proposes it. That handler
     * changes only this node's script cache.
     */
    private void checkAndPropose(Proposal.Type type, Call call, Consumer<Call> usual) {
        proposer.handle(call, usual, same -> {
            long start = call.reply().size();
            usual.accept(call);
            call.reply().truncate(start);
            return asGiven(type, call);
        });
    }

    private void loadUsers(Call call, Consumer<Call> usual) {
        proposer.handle(call, usual, same -> {
            List<Slice> lines = users.readFile().stream()
                    .map(user -> Slice.of(user.name() + " " + String.join(" ", user.rules())))
                    .toList();
            return new Submission(new Proposal(Proposal.Type.REPLACE_USERS, lines));
        });
    }

    private static Submission asGiven(Proposal.Type type, Call call) {
        return new Submission(new Proposal(type, call.wordsFrom(2)));
    }
}

package dev.ebb.consensus.state;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directives;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Rights;
import dev.ebb.commands.acl.User;
import dev.ebb.commands.acl.Users;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.state.Proposer.Submission;
import dev.ebb.resp.Request;
import dev.ebb.server.config.Allowance;
import dev.ebb.server.config.LiveChange;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** CONSENSUS CONFIG, and CONFIG SET where it names {@code requirepass}, which is the default user's password. */
final class GroupConfigCommands {
    private static final String PASSWORD = "requirepass";

    private final CommandTable table;
    private final Rights rights;
    private final Directives directives;
    private final SharedSettings settings;
    private final UpgradeCheck upgrade;
    private final Proposer proposer;

    GroupConfigCommands(
            CommandTable table,
            Rights rights,
            Directives directives,
            SharedSettings settings,
            UpgradeCheck upgrade,
            Proposer proposer) {
        this.table = table;
        this.rights = rights;
        this.directives = directives;
        this.settings = settings;
        this.upgrade = upgrade;
        this.proposer = proposer;
    }

    void addToTable() {
        table.wrap("config|set", usual -> call -> setOnNode(call, usual));
        table.add(
                Group.SERVER,
                List.of(Command.of("CONSENSUS|CONFIG <GET | SET directive value [directive value ...]"
                                + " | UNSET directive [directive ...]>")
                        .summary("Lists the directives that are set on all members, sets some, or takes some back.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::configure)));
    }

    private void setOnNode(Call call, Consumer<Call> usual) {
        if (call.size() % 2 == 0 && namesPassword(call, 2)) {
            proposer.handle(call, usual, same -> setPassword(call, 2));
        } else {
            usual.accept(call);
        }
    }

    private void configure(Call call) {
        if (call.is(2, "get") && call.size() == 3) {
            checkRightTo("get", call);
            Map<String, Slice> values = settings.values();
            call.reply().map(values.size());
            values.forEach((name, value) -> {
                call.reply().bulk(name);
                call.reply().bulk(value);
            });
        } else if (call.is(2, "set") && call.size() >= 5 && call.size() % 2 == 1) {
            checkRightTo("set", call);
            proposer.handle(call, this::refuseUntilUpgraded, this::share);
        } else if (call.is(2, "unset") && call.size() >= 4) {
            checkRightTo("set", call);
            proposer.handle(
                    call,
                    this::refuseUntilUpgraded,
                    same -> new Submission(new Proposal(Proposal.Type.UNSHARE_SETTINGS, call.wordsFrom(3))));
        } else {
            throw Errors.syntax();
        }
    }

    /** This command is newer than the rules and renames that keep clients from CONFIG, and is no way around them. */
    private void checkRightTo(String subcommand, Call call) {
        Request plain = Request.of("config", subcommand);
        if (table.find(plain) == null && call.is(0, "consensus")) {
            throw Errors.of("CONFIG has been renamed, so CONSENSUS CONFIG works only if CONSENSUS is renamed too");
        }
        String refusal = rights.refusal(call.session(), requireNonNull(table.findInStream(plain)), plain);
        if (refusal != null) {
            throw new CommandException(refusal);
        }
    }

    private Submission share(Call call) {
        if (namesPassword(call, 3)) {
            if (call.size() > 5) {
                throw Errors.of("set requirepass in a command of its own");
            }
            return setPassword(call, 3);
        }
        // The leader checks them too, but a secret must not even be sent there.
        for (int i = 3; i < call.size(); i += 2) {
            settings.shareable(call.word(i));
        }
        return new Submission(new Proposal(Proposal.Type.SHARE_SETTINGS, call.wordsFrom(3)));
    }

    /** The password goes to the group. The command's other directives stay on this node, and stand or fall with it. */
    private Submission setPassword(Call call, int firstName) {
        Allowance guarded = (Allowance)
                requireNonNull(directives.find("enable-protected-configs")).get();
        LiveChange change =
                new LiveChange(directives, guarded.includes(call.session().peer()));
        for (int i = firstName; i < call.size(); i += 2) {
            change.add(call.text(i), call.word(i + 1));
        }
        String password = change.withdraw(PASSWORD);
        Runnable undo = change.apply();
        List<Slice> words = Stream.concat(Stream.of(Slice.of(User.DEFAULT)), Users.rulesFor(password).stream())
                .toList();
        return new Submission(new Proposal(Proposal.Type.EDIT_USER, words), ruling -> {
            if (ruling.isError()) {
                undo.run();
            } else {
                // The user has changed already, so this tells no listener. It is for CONFIG GET and CONFIG REWRITE.
                requireNonNull(directives.find(PASSWORD)).assign(password);
            }
        });
    }

    private void refuseUntilUpgraded(Call call) {
        throw Errors.of("the group shares no settings until every member is known to be upgraded, and it waits for "
                + String.join(", ", upgrade.awaited()));
    }

    private static boolean namesPassword(Call call, int firstName) {
        return IntStream.iterate(firstName, i -> i < call.size(), i -> i + 2).anyMatch(i -> call.is(i, PASSWORD));
    }
}

package dev.ebb.commands.acl;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** ACL's subcommands, except LOAD and SAVE, which need the server's files. */
final class AclCommands {
    private static final int USUAL_PASSWORD_BITS = 256;
    private static final int MAX_PASSWORD_BITS = 4096;
    private static final int USUAL_LOG_ENTRIES = 10;

    private final AccessControl access;
    private final Users users;
    private final CommandTable table;
    private final DenialLog log;

    AclCommands(AccessControl access, CommandTable table, DenialLog log) {
        this.access = access;
        this.table = table;
        this.log = log;
        users = access.users();
    }

    List<Command.Declaration> all() {
        return List.of(
                Command.of("ACL|SETUSER username [rule ...]")
                        .summary("Applies rules to a user, who is made if absent: all of them, or none.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::setUser),
                Command.of("ACL|GETUSER username")
                        .summary("Describes a user.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::getUser),
                Command.of("ACL|DELUSER username [username ...]")
                        .summary("Removes users, and closes their connections.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::deleteUsers),
                Command.of("ACL|LIST")
                        .summary("Returns each user's rules, as a line of the ACL file.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(call -> call.reply()
                                .strings(users.all().stream().map(User::line).toList())),
                Command.of("ACL|USERS")
                        .summary("Returns the names of the users.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(call -> call.reply()
                                .strings(users.all().stream().map(User::name).toList())),
                Command.of("ACL|WHOAMI")
                        .summary("Returns the name of this connection's user.")
                        .flags(NOSCRIPT, LOADING, STALE)
                        .handler(call ->
                                call.reply().bulk(access.userOf(call.session()).name())),
                Command.of("ACL|CAT [category]")
                        .summary("Lists the categories, or the commands in one.")
                        .flags(NOSCRIPT, LOADING, STALE)
                        .handler(this::listCategory),
                Command.of("ACL|GENPASS [bits]")
                        .summary("Returns a random password, in hexadecimal.")
                        .flags(NOSCRIPT, LOADING, STALE)
                        .handler(AclCommands::generatePassword),
                Command.of("ACL|DRYRUN username command [argument ...]")
                        .summary("Tells whether a user may run a command, without running it.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::dryRun),
                Command.of("ACL|LOG [count | RESET]")
                        .summary("Returns the latest refusals, or forgets them.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::showLog));
    }

    private void setUser(Call call) {
        try {
            users.edit(call.word(2), call.wordsFrom(3));
        } catch (RuleException e) {
            throw Errors.of(e.reply());
        }
        call.reply().ok();
    }

    private void getUser(Call call) {
        User user = users.find(call.text(2));
        RespWriter reply = call.reply();
        if (user == null) {
            reply.nil();
            return;
        }
        reply.map(6);
        reply.bulk("flags");
        reply.set(user.flags().size());
        user.flags().forEach(reply::bulk);
        reply.bulk("passwords");
        reply.strings(user.passwords().hashes());
        describe(user.selectors().get(0), reply);
        reply.bulk("selectors");
        reply.array(user.selectors().size() - 1);
        user.selectors().stream().skip(1).forEach(selector -> {
            reply.map(3);
            describe(selector, reply);
        });
    }

    private static void describe(Selector selector, RespWriter reply) {
        reply.bulk("commands");
        reply.bulk(String.join(" ", selector.commands().rules()));
        reply.bulk("keys");
        reply.bulk(String.join(" ", selector.keys().rules()));
        reply.bulk("channels");
        reply.bulk(String.join(" ", selector.channels().rules()));
    }

    private void deleteUsers(Call call) {
        List<String> names = call.wordsFrom(2).stream().map(Slice::toString).toList();
        Users.checkRemovable(names);
        int removed = 0;
        for (String name : names) {
            removed += users.remove(name) ? 1 : 0;
        }
        call.reply().integer(removed);
    }

    private void listCategory(Call call) {
        if (!hasArgument(call)) {
            call.reply()
                    .strings(Stream.of(Category.values()).map(Category::label).toList());
            return;
        }
        Category category =
                Category.named(call.text(2)).orElseThrow(() -> Errors.of("Unknown category '" + call.text(2) + "'"));
        call.reply().strings(category.commandsIn(table).map(Command::name).toList());
    }

    private static void generatePassword(Call call) {
        long bits = hasArgument(call) ? call.integer(2) : USUAL_PASSWORD_BITS;
        if (bits <= 0 || bits > MAX_PASSWORD_BITS) {
            throw Errors.of("ACL GENPASS argument must be the number of bits for the output password, a positive"
                    + " number up to " + MAX_PASSWORD_BITS);
        }
        // The keyspace's generator will not do for a password: its next output can be predicted from earlier ones.
        byte[] random = new byte[MAX_PASSWORD_BITS / Byte.SIZE];
        new SecureRandom().nextBytes(random);
        call.reply().bulk(HexFormat.of().formatHex(random).substring(0, (int) (bits + 3) / 4));
    }

    private void dryRun(Call call) {
        User user = users.find(call.text(2));
        if (user == null) {
            throw Errors.of("User '" + call.text(2) + "' not found");
        }
        Request request = Request.of(call.wordsFrom(3));
        Command command = table.find(request);
        if (command == null) {
            throw Errors.of("Command '" + call.text(3) + "' not found");
        }
        if (!command.accepts(request.size())) {
            throw Errors.wrongArity(command);
        }
        Denial denial = user.check(command, request);
        if (denial == null) {
            call.reply().ok();
        } else {
            call.reply().bulk(denial.explanation(user.name()));
        }
    }

    private void showLog(Call call) {
        if (!hasArgument(call)) {
            log.writeLatest(USUAL_LOG_ENTRIES, call.reply());
        } else if (call.is(2, "reset")) {
            log.clear();
            call.reply().ok();
        } else {
            log.writeLatest(Math.max(0, call.integer(2)), call.reply());
        }
    }

    /** Whether a subcommand was given its one optional argument. A second argument is an error. */
    private static boolean hasArgument(Call call) {
        if (call.size() > 3) {
            throw Errors.of(
                    "unknown subcommand or wrong number of arguments for '" + call.text(1) + "'. Try ACL HELP.");
        }
        return call.size() == 3;
    }
}

package dev.ebb.commands;

import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.STALE;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.declaration.Usage;
import dev.ebb.resp.Request;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every command of one server. A command with subcommands, and its HELP, come into being with the first of them.
 *
 * <p>A command has a true name, which the stream, ACL rules and statistics use. Clients and their scripts call it by
 * that name too, unless it has been {@linkplain #rename renamed}.
 */
public final class CommandTable {
    private static final int QUOTED_BYTES = 128;

    private final NameIndex byTrueName = new NameIndex();
    private final NameIndex byClientName = new NameIndex();

    public void add(Group group, List<Command.Declaration> declarations) {
        for (Command.Declaration declaration : declarations) {
            Command command = declaration.build(group);
            if (command.usage().isSubcommand()) {
                parentOf(command).subcommandIndex().add(command.usage().lastWord(), command);
            } else {
                addTopLevel(command);
            }
        }
    }

    /**
     * Changes the name by which clients call a command. Both names are in lower case.
     *
     * @param to empty to put the command out of clients' reach
     * @throws IllegalArgumentException if there is no such command, or the new name is taken
     */
    public void rename(String from, String to) {
        Command command = byClientName.find(Slice.of(from));
        if (command == null) {
            throw new IllegalArgumentException("there is no such command");
        }
        if (!to.equals(from) && byClientName.find(Slice.of(to)) != null) {
            throw new IllegalArgumentException("another command has the new name");
        }
        byClientName.remove(from);
        if (!to.isEmpty()) {
            byClientName.add(to, command);
        }
        visitWithSubcommands(command, Command::markRenamed);
    }

    /** Takes a command and its subcommands out, before any rename. The name is in lower case. */
    public void remove(String name) {
        byTrueName.remove(name);
        byClientName.remove(name);
    }

    /** Gives a command, or a {@code command|subcommand}, another handler, made from the one that it has. */
    public void wrap(String name, UnaryOperator<Consumer<Call>> wrapping) {
        requireNonNull(named(name), name).wrapHandler(wrapping);
    }

    /** The command, or {@code command|subcommand}, with this true name. */
    public @Nullable Command named(String name) {
        int bar = name.indexOf('|');
        Command command = byTrueName.find(Slice.of(bar < 0 ? name : name.substring(0, bar)));
        return command == null || bar < 0 ? command : command.subcommandIndex().find(Slice.of(name.substring(bar + 1)));
    }

    /** The commands that a client's request can start with. */
    public List<Command> all() {
        return byClientName.all();
    }

    /** Every command and subcommand, those that clients cannot reach included. */
    public Stream<Command> allWithSubcommands() {
        return byTrueName.all().stream().mapMulti(CommandTable::visitWithSubcommands);
    }

    /** The commands and subcommands that clients can reach. */
    public Stream<Command> allReachable() {
        return all().stream().mapMulti(CommandTable::visitWithSubcommands);
    }

    /** The command or subcommand that a client's request names. */
    public @Nullable Command find(Request request) {
        return narrow(byClientName.find(request.get(0)), request);
    }

    /**
     * The command or subcommand that a request in the stream names. Ebb writes true names there. Redis writes what the
     * client typed, so this server's own renames are tried next.
     */
    public @Nullable Command findInStream(Request request) {
        Command command = byTrueName.find(request.get(0));
        return command == null ? find(request) : narrow(command, request);
    }

    /** Whether a request that names no command starts with the name of one that has subcommands. */
    boolean lacksOnlySubcommand(Request request) {
        return byTrueName.find(request.get(0)) != null;
    }

    /** The error for a request that names no command. */
    public String describeUnknown(Request request) {
        Command parent = byClientName.find(request.get(0));
        if (parent != null) {
            return "ERR unknown subcommand '" + head(request.get(1), QUOTED_BYTES) + "'. Try "
                    + upperCase(request.get(0).toString()) + " HELP.";
        }
        StringBuilder quoted = new StringBuilder();
        for (int i = 1; i < request.size() && quoted.length() < QUOTED_BYTES; i++) {
            String word = head(request.get(i), QUOTED_BYTES - quoted.length());
            quoted.append('\'').append(word).append("' ");
        }
        return "ERR unknown command '" + head(request.get(0), QUOTED_BYTES) + "'"
                + (request.size() == 1 ? "" : ", with args beginning with: " + quoted);
    }

    private void addTopLevel(Command command) {
        byTrueName.add(command.name(), command);
        byClientName.add(command.name(), command);
    }

    private static void visitWithSubcommands(Command command, Consumer<Command> visitor) {
        visitor.accept(command);
        if (!command.subcommandIndex().isEmpty()) {
            command.subcommands().forEach(visitor);
        }
    }

    /** Goes from the command that the first word names to the subcommand that the second does, if it has any. */
    private static @Nullable Command narrow(@Nullable Command command, Request request) {
        if (command == null || command.subcommandIndex().isEmpty() || request.size() == 1) {
            return command;
        }
        return command.subcommandIndex().find(request.get(1));
    }

    private Command parentOf(Command subcommand) {
        String name = subcommand.usage().firstWord();
        Command parent = byTrueName.find(Slice.of(name));
        if (parent == null) {
            parent = Command.of(name + " subcommand [argument ...]")
                    .summary("Holds the " + upperCase(name) + " subcommands.")
                    .handler(call -> {
                        throw Errors.wrongArity(call.command());
                    })
                    .build(subcommand.group());
            addTopLevel(parent);
        }
        if (parent.subcommandIndex().isEmpty()) {
            parent.subcommandIndex().add("help", helpFor(parent));
        }
        return parent;
    }

    private static Command helpFor(Command parent) {
        return Command.of(parent.name() + "|HELP")
                .summary("Lists the subcommands.")
                .flags(LOADING, STALE)
                .handler(call -> {
                    call.reply().array(1 + 2L * parent.subcommands().size());
                    call.reply()
                            .status(upperCase(parent.name())
                                    + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
                    for (Command subcommand : parent.subcommands()) {
                        Usage usage = subcommand.usage();
                        call.reply().status((upperCase(usage.lastWord()) + " " + usage.arguments()).strip());
                        call.reply().status("    " + subcommand.summary());
                    }
                })
                .build(parent.group());
    }

    private static String head(Slice word, int bytes) {
        return word.part(0, Math.min(bytes, word.length())).toString();
    }

    private static String upperCase(String name) {
        return name.toUpperCase(Locale.ROOT);
    }
}

package dev.ebb.commands;

import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.STALE;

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

/** Every command of one server. A command with subcommands, and its HELP, come into being with the first of them. */
public final class CommandTable {
    private static final int QUOTED_BYTES = 128;

    private final NameIndex commands = new NameIndex();

    public void add(Group group, List<Command.Declaration> declarations) {
        for (Command.Declaration declaration : declarations) {
            Command command = declaration.build(group);
            (command.usage().isSubcommand() ? parentOf(command).subcommandIndex() : commands).add(command);
        }
    }

    /** Gives a command, or a {@code command|subcommand}, another handler, made from the one that it has. */
    public void wrap(String name, UnaryOperator<Consumer<Call>> wrapping) {
        allWithSubcommands()
                .filter(command -> command.name().equals(name))
                .findFirst()
                .orElseThrow()
                .wrapHandler(wrapping);
    }

    /** The commands that a request can start with. */
    public List<Command> all() {
        return commands.all();
    }

    public Stream<Command> allWithSubcommands() {
        return all().stream().flatMap(command -> Stream.concat(Stream.of(command), command.subcommands().stream()));
    }

    /** The command or subcommand that a request names. */
    public @Nullable Command find(Request request) {
        Command command = commands.find(request.get(0));
        if (command == null || command.subcommandIndex().isEmpty() || request.size() == 1) {
            return command;
        }
        return command.subcommandIndex().find(request.get(1));
    }

    /** Whether a request that names no command starts with the name of one that has subcommands. */
    boolean lacksOnlySubcommand(Request request) {
        return commands.find(request.get(0)) != null;
    }

    /** The error for a request that names no command. */
    public String describeUnknown(Request request) {
        Command parent = commands.find(request.get(0));
        if (parent != null) {
            return "ERR unknown subcommand '" + head(request.get(1), QUOTED_BYTES) + "'. Try "
                    + upperCase(parent.name()) + " HELP.";
        }
        StringBuilder quoted = new StringBuilder();
        for (int i = 1; i < request.size() && quoted.length() < QUOTED_BYTES; i++) {
            String word = head(request.get(i), QUOTED_BYTES - quoted.length());
            quoted.append('\'').append(word).append("' ");
        }
        return "ERR unknown command '" + head(request.get(0), QUOTED_BYTES) + "'"
                + (request.size() == 1 ? "" : ", with args beginning with: " + quoted);
    }

    private Command parentOf(Command subcommand) {
        String name = subcommand.usage().firstWord();
        Command parent = commands.find(Slice.of(name));
        if (parent == null) {
            parent = Command.of(name + " subcommand [argument ...]")
                    .summary("Holds the " + upperCase(name) + " subcommands.")
                    .handler(call -> {
                        throw Errors.wrongArity(call.command());
                    })
                    .build(subcommand.group());
            commands.add(parent);
        }
        if (parent.subcommandIndex().isEmpty()) {
            parent.subcommandIndex().add(helpFor(parent));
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

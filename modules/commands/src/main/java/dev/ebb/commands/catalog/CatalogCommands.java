package dev.ebb.commands.catalog;

import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.acl.Category;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.resp.Request;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** COMMAND and its subcommands. */
public final class CatalogCommands {
    private final CommandTable table;

    public CatalogCommands(CommandTable table) {
        this.table = table;
    }

    public List<Command.Declaration> all() {
        return List.of(
                declare("COMMAND", "Describes every command.", this::info).atLeast(1),
                declare(
                        "COMMAND|COUNT",
                        "Counts the commands.",
                        call -> call.reply().integer(table.all().size())),
                declare(
                        "COMMAND|INFO [command-name [command-name ...]]",
                        "Returns commands' arities, flags and keys.",
                        this::info),
                declare(
                        "COMMAND|DOCS [command-name [command-name ...]]",
                        "Returns commands' summaries and arguments.",
                        this::docs),
                declare(
                        "COMMAND|LIST [FILTERBY <MODULE module-name | ACLCAT category | PATTERN pattern>]",
                        "Returns the names of commands.",
                        this::list),
                declare(
                        "COMMAND|GETKEYS command [arg ...]",
                        "Picks the keys out of a request.",
                        call -> getkeys(call, false)),
                declare(
                        "COMMAND|GETKEYSANDFLAGS command [arg ...]",
                        "Picks the keys out of a request, with what it does to each.",
                        call -> getkeys(call, true)));
    }

    private static Command.Declaration declare(String usage, String summary, Consumer<Call> handler) {
        return Command.of(usage).summary(summary).flags(LOADING, STALE, UNGATED).handler(handler);
    }

    private void info(Call call) {
        if (call.size() <= 2) {
            call.reply().array(table.all().size());
            table.all().forEach(command -> CommandInfo.write(command, call.reply()));
            return;
        }
        call.reply().array(call.size() - 2);
        for (Slice name : call.wordsFrom(2)) {
            named(name).ifPresentOrElse(command -> CommandInfo.write(command, call.reply()), call.reply()::nil);
        }
    }

    private void docs(Call call) {
        CommandDocs.write(
                call.size() == 2
                        ? table.all()
                        : call.wordsFrom(2).stream()
                                .flatMap(name -> named(name).stream())
                                .toList(),
                call.reply());
    }

    /** By the name that clients use, such as {@code get} or {@code config|get}. */
    private Optional<Command> named(Slice name) {
        String[] words = name.toString().split("\\|", 2);
        return Optional.ofNullable(table.find(Request.of(words)))
                .filter(command -> command.usage().isSubcommand() == (words.length == 2));
    }

    private void list(Call call) {
        call.reply()
                .strings(table.allReachable()
                        .filter(call.size() == 2 ? command -> true : filter(call))
                        .map(Command::name)
                        .toList());
    }

    private static Predicate<Command> filter(Call call) {
        if (call.size() != 5 || !call.is(2, "filterby")) {
            throw Errors.syntax();
        }
        return switch (call.keyword(3)) {
            case "module" -> command -> false;
            case "aclcat" ->
                command -> Category.of(command).stream().anyMatch(category -> call.is(4, Syntaxes.spell(category)));
            case "pattern" -> command -> Glob.ignoringCase(call.word(4)).matches(Slice.of(command.name()));
            default -> throw Errors.syntax();
        };
    }

    private void getkeys(Call call, boolean withUses) {
        Request request = Request.of(call.wordsFrom(2));
        Command command = table.find(request);
        if (command == null) {
            throw Errors.of("Invalid command specified");
        }
        if (command.keys().isEmpty()) {
            throw Errors.of("The command has no key arguments");
        }
        if (!command.accepts(request.size())) {
            throw Errors.of("Invalid number of arguments specified for command");
        }
        long count = command.keysIn(request).count();
        if (count == 0 && command.group() != Group.SCRIPTING) {
            throw Errors.of("Invalid arguments specified for command");
        }
        call.reply().array(count);
        for (Keys keys : command.keys()) {
            keys.place().in(request).forEach(index -> {
                if (withUses) {
                    call.reply().array(2);
                    call.reply().bulk(request.get(index));
                    CommandInfo.writeUses(keys, call.reply());
                } else {
                    call.reply().bulk(request.get(index));
                }
            });
        }
    }
}

package dev.ebb.commands.acl;

import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Which commands may run, and the shortest list of rules that says so. */
final class CommandRules {
    private static final String UNKNOWN = "Unknown command or category name in ACL";

    private final CommandTable table;
    private final List<String> rules = new ArrayList<>(List.of("-@all"));
    private final Set<Command> allowed = new HashSet<>();
    /** For commands that are allowed only with certain first arguments, as by {@code +select|0}. */
    private final Map<Command, Set<String>> firstArguments = new HashMap<>();

    CommandRules(CommandTable table) {
        this.table = table;
    }

    /** Takes a rule that starts with + or -, in lower case. */
    void apply(String rule) {
        boolean allows = rule.startsWith("+");
        String subject = rule.substring(1);
        if (subject.equals("@all")) {
            rules.clear();
            firstArguments.clear();
            allowed.clear();
            if (allows) {
                table.allWithSubcommands().forEach(allowed::add);
            }
        } else if (subject.startsWith("@")) {
            applyToCategory(subject, allows);
        } else {
            applyToCommand(subject, allows);
        }
        rules.removeIf(earlier -> earlier.substring(1).equals(subject) || earlier.startsWith(subject + "|", 1));
        rules.add(rule);
    }

    boolean allows(Command command, Request request) {
        if (command.has(Flag.NO_AUTH) || allowed.contains(command)) {
            return true;
        }
        Set<String> arguments = firstArguments.get(command);
        return arguments != null
                && request.size() > 1
                && arguments.contains(request.get(1).keyword());
    }

    boolean allowsAll() {
        return rules.equals(List.of("+@all"));
    }

    List<String> rules() {
        return List.copyOf(rules);
    }

    private void applyToCategory(String name, boolean allows) {
        Optional<Category> category = Category.named(name.substring(1));
        if (category.isPresent()) {
            set(category.get().commandsIn(table), allows);
        } else if (!AbsentCommands.contains(name)) {
            throw new RuleException(UNKNOWN);
        }
    }

    private void applyToCommand(String name, boolean allows) {
        Command command = table.named(name);
        if (command != null) {
            set(Stream.concat(Stream.of(command), command.subcommands().stream()), allows);
            return;
        }
        if (AbsentCommands.contains(name) || (allows && AbsentCommands.containsWithFirstArgument(name))) {
            return;
        }
        int bar = name.lastIndexOf('|');
        Command owner = allows && bar >= 0 ? table.named(name.substring(0, bar)) : null;
        if (owner == null) {
            throw new RuleException(UNKNOWN);
        }
        if (owner.usage().isSubcommand()) {
            throw new RuleException("Allowing first-arg of a subcommand is not supported");
        }
        if (name.endsWith("|")) {
            throw new RuleException(RuleException.SYNTAX);
        }
        // Redis treats the word after DEBUG as a mere argument, so a rule written for it may name any word there.
        if (!owner.subcommands().isEmpty() && !owner.name().equals("debug")) {
            throw new RuleException(UNKNOWN);
        }
        firstArguments.computeIfAbsent(owner, absent -> new HashSet<>()).add(name.substring(bar + 1));
    }

    private void set(Stream<Command> commands, boolean allows) {
        commands.forEach(command -> {
            firstArguments.remove(command);
            if (allows) {
                allowed.add(command);
            } else {
                allowed.remove(command);
            }
        });
    }
}

package dev.ebb.commands.acl;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One set of commands, keys and channels. A request is allowed if one selector allows all of it. */
final class Selector {
    private final CommandRules commands;
    private final KeyRules keys = new KeyRules();
    private final ChannelRules channels = new ChannelRules();

    Selector(CommandTable table, boolean allowsAllChannels) {
        commands = new CommandRules(table);
        if (allowsAllChannels) {
            channels.apply("&*");
        }
    }

    void apply(String rule) {
        if (rule.isEmpty() || !User.isOneWord(rule)) {
            throw new RuleException(RuleException.SYNTAX);
        }
        String keyword = rule.toLowerCase(Locale.ROOT);
        switch (keyword) {
            case "allkeys" -> keys.apply("~*");
            case "resetkeys" -> keys.reset();
            case "allchannels" -> channels.apply("&*");
            case "resetchannels" -> channels.reset();
            case "allcommands" -> commands.apply("+@all");
            case "nocommands" -> commands.apply("-@all");
            case "alldbs" -> {
                // Valkey writes this for each user that may use every database, as all of Ebb's users may.
            }
            default -> {
                switch (rule.charAt(0)) {
                    case '~', '%' -> keys.apply(rule);
                    case '&' -> channels.apply(rule);
                    case '+', '-' -> commands.apply(keyword);
                    default -> throw new RuleException(RuleException.SYNTAX);
                }
            }
        }
    }

    @Nullable
    Denial check(Command command, Request request) {
        if (!commands.allows(command, request)) {
            return new Denial(Denial.Reason.COMMAND, command.name(), 0);
        }
        return command.group() == Group.PUBSUB ? checkChannels(command, request) : checkKeys(command, request);
    }

    boolean allowsAll() {
        return commands.allowsAll() && keys.allowsAll() && channels.allowsAll();
    }

    CommandRules commands() {
        return commands;
    }

    KeyRules keys() {
        return keys;
    }

    ChannelRules channels() {
        return channels;
    }

    /** The rules that rebuild this selector, whatever the value of {@code acl-pubsub-default}. */
    List<String> rules() {
        List<String> rules = new ArrayList<>(keys.rules());
        if (!channels.allowsAll()) {
            rules.add("resetchannels");
        }
        rules.addAll(channels.rules());
        rules.addAll(commands.rules());
        return rules;
    }

    private @Nullable Denial checkKeys(Command command, Request request) {
        if (keys.allowsAll()) {
            return null;
        }
        for (Keys some : command.keys()) {
            Set<KeyRight> needed = Needs.rights(command, request, some);
            for (int index : some.place().in(request).toArray()) {
                if (!keys.allows(request.get(index), needed)) {
                    return new Denial(Denial.Reason.KEY, request.get(index).toString(), index);
                }
            }
        }
        return null;
    }

    private @Nullable Denial checkChannels(Command command, Request request) {
        List<Slice> named = Needs.channels(command, request);
        for (int i = 0; i < named.size(); i++) {
            if (!channels.allows(named.get(i), Needs.takesPatterns(command))) {
                return new Denial(Denial.Reason.CHANNEL, named.get(i).toString(), 1 + i);
            }
        }
        return null;
    }
}

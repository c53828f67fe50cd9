package dev.ebb.commands.acl;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.KeyUse;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.resp.Request;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rights that a request needs, in the cases where its command's declaration does not give them. */
final class Needs {
    private Needs() {}

    /** A command that only looks at a key's type or size needs neither right, but still a pattern that matches. */
    static Set<KeyRight> rights(Command command, Request request, Keys keys) {
        Set<KeyUse> uses = keys.uses();
        boolean reads = uses.contains(KeyUse.ACCESS);
        boolean writes = uses.contains(KeyUse.INSERT) || uses.contains(KeyUse.UPDATE) || uses.contains(KeyUse.DELETE);
        switch (command.name()) {
            case "set" -> reads = hasOption(request, 3, "get");
            case "bitfield" -> writes = hasOption(request, 2, "set") || hasOption(request, 2, "incrby");
            default -> {}
        }
        Set<KeyRight> rights = EnumSet.noneOf(KeyRight.class);
        if (reads) {
            rights.add(KeyRight.READ);
        }
        if (writes) {
            rights.add(KeyRight.WRITE);
        }
        return rights;
    }

    /** The channels or patterns, which start at word 1. Anyone may unsubscribe. */
    static List<Slice> channels(Command command, Request request) {
        return switch (command.name()) {
            case "publish", "spublish" -> List.of(request.get(1));
            case "subscribe", "ssubscribe", "psubscribe" -> request.from(1);
            default -> List.of();
        };
    }

    static boolean takesPatterns(Command command) {
        return command.name().equals("psubscribe");
    }

    /**
     * Returns SORT's BY or GET option if it builds key names from the data, and so might read any key. Otherwise null.
     */
    static @Nullable String optionReadingAnyKey(Command command, Request request) {
        if (!command.name().equals("sort") && !command.name().equals("sort_ro")) {
            return null;
        }
        int at = 2;
        while (at + 1 < request.size()) {
            String option = request.get(at).keyword();
            if (option.equals("get")
                    || (option.equals("by") && request.get(at + 1).toString().contains("*"))) {
                return option.toUpperCase(Locale.ROOT);
            }
            at += option.equals("by") || option.equals("store") ? 2 : 1;
        }
        return null;
    }

    private static boolean hasOption(Request request, int from, String option) {
        return request.from(from).stream().anyMatch(word -> word.is(option));
    }
}

package dev.ebb.commands.lists;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.lists.End;

/** How the ends of a list are named in requests, events and effects. */
final class Ends {
    private static final KeyEvent LPUSH = event("lpush");
    private static final KeyEvent RPUSH = event("rpush");
    private static final KeyEvent LPOP = event("lpop");
    private static final KeyEvent RPOP = event("rpop");

    private Ends() {}

    static KeyEvent event(String name) {
        return new KeyEvent(name, KeyEvent.Category.LIST);
    }

    static KeyEvent push(End end) {
        return end == End.LEFT ? LPUSH : RPUSH;
    }

    static KeyEvent pop(End end) {
        return end == End.LEFT ? LPOP : RPOP;
    }

    static String popCommand(End end) {
        return end == End.LEFT ? "LPOP" : "RPOP";
    }

    /** The letter that starts a command's name. */
    static char initial(End end) {
        return end.name().charAt(0);
    }

    static String noun(End end) {
        return end == End.LEFT ? "head" : "tail";
    }

    static End parse(Call call, int index) {
        return parse(call, index, "left", "right");
    }

    static End parse(Call call, int index, String left, String right) {
        if (!call.is(index, left) && !call.is(index, right)) {
            throw Errors.syntax();
        }
        return call.is(index, left) ? End.LEFT : End.RIGHT;
    }
}

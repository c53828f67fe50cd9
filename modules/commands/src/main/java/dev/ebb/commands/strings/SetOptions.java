package dev.ebb.commands.strings;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.options.TtlOption;
import dev.ebb.keyspace.Database;

/** What follows SET's value. */
final class SetOptions {
    private enum Condition {
        ALWAYS,
        ABSENT,
        PRESENT
    }

    private final Call call;
    private final TtlOption ttl;
    private Condition condition = Condition.ALWAYS;
    private boolean returnsOld;

    SetOptions(Call call) {
        this.call = call;
        ttl = new TtlOption(call, "keepttl");
        int index = 3;
        while (index < call.size()) {
            if (call.is(index, "nx")) {
                require(Condition.ABSENT);
            } else if (call.is(index, "xx")) {
                require(Condition.PRESENT);
            } else if (call.is(index, "get")) {
                returnsOld = true;
            } else {
                index = ttl.take(index);
            }
            index++;
        }
    }

    long deadlineMs() {
        return ttl.isBare() ? Database.KEEP_DEADLINE : ttl.deadlineMs();
    }

    boolean returnsOld() {
        return returnsOld;
    }

    boolean allowsStoring() {
        return switch (condition) {
            case ALWAYS -> true;
            case ABSENT -> call.database().inspect(call.word(1)) == null;
            case PRESENT -> call.database().inspect(call.word(1)) != null;
        };
    }

    private void require(Condition wanted) {
        if (condition != Condition.ALWAYS && condition != wanted) {
            throw Errors.syntax();
        }
        condition = wanted;
    }
}

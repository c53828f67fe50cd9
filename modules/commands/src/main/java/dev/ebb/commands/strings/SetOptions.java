package dev.ebb.commands.strings;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.options.TtlOption;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.types.StringValue;
import org.jspecify.annotations.Nullable;

/** What follows SET's value, or MSETEX's pairs. */
final class SetOptions {
    private enum Presence {
        ANY,
        ABSENT,
        PRESENT
    }

    private final Call call;
    private final TtlOption ttl;
    private Presence presence = Presence.ANY;
    private @Nullable Comparison comparison;
    private int operandIndex;
    private boolean returnsOld;

    /** @param first the index of the first option */
    SetOptions(Call call, int first) {
        this.call = call;
        ttl = new TtlOption(call, "keepttl");
        int index = first;
        while (index < call.size()) {
            index = take(index) + 1;
        }
    }

    long deadlineMs(Slice key) {
        return ttl.isBare() ? Database.KEEP_DEADLINE : ttl.deadlineMs(key);
    }

    boolean returnsOld() {
        return returnsOld;
    }

    boolean compares() {
        return comparison != null;
    }

    boolean allowsStoring(Slice key) {
        if (presence == Presence.ANY && comparison == null) {
            return true;
        }
        Value old = call.database().inspect(key);
        if (presence == (old == null ? Presence.PRESENT : Presence.ABSENT)) {
            return false;
        }
        return comparison == null || comparison.holds(Call.as(StringValue.TYPE, old), call.word(operandIndex));
    }

    /** Takes the option at this index, and returns the index of its last word. */
    private int take(int index) {
        Comparison named = Comparison.named(call.word(index));
        if (named != null) {
            compare(named, index + 1);
            return index + 1;
        }
        if (call.is(index, "nx")) {
            require(Presence.ABSENT);
        } else if (call.is(index, "xx")) {
            require(Presence.PRESENT);
        } else if (call.is(index, "get")) {
            returnsOld = true;
        } else {
            return ttl.take(index);
        }
        return index;
    }

    private void require(Presence wanted) {
        if (presence != Presence.ANY && presence != wanted) {
            throw Errors.syntax();
        }
        presence = wanted;
    }

    private void compare(Comparison wanted, int index) {
        if (presence != Presence.ANY || (comparison != null && comparison != wanted) || index == call.size()) {
            throw Errors.syntax();
        }
        if (wanted.isByDigest()) {
            call.noteIfReplayed(Extension.NEWER_COMMANDS);
        }
        comparison = wanted;
        operandIndex = index;
    }
}

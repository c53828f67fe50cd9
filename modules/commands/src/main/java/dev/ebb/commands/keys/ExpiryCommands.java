package dev.ebb.commands.keys;

import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.options.DeadlineCondition;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.expiry.TtlUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Setting, reading and clearing deadlines. */
public final class ExpiryCommands {
    private static final int NO_KEY = -2;
    private static final int NO_DEADLINE = -1;

    private ExpiryCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                setter("EXPIRE key seconds", "Makes a key expire after so many seconds.", TtlUnit.EX),
                setter("PEXPIRE key milliseconds", "Makes a key expire after so many milliseconds.", TtlUnit.PX),
                setter("EXPIREAT key unix-seconds", "Makes a key expire at a time, given in seconds.", TtlUnit.EXAT),
                setter(
                        "PEXPIREAT key unix-milliseconds",
                        "Makes a key expire at a time, given in milliseconds.",
                        TtlUnit.PXAT),
                getter("TTL key", "Returns the seconds that a key has left.", TtlUnit.EX),
                getter("PTTL key", "Returns the milliseconds that a key has left.", TtlUnit.PX),
                getter("EXPIRETIME key", "Returns a key's deadline in seconds.", TtlUnit.EXAT),
                getter("PEXPIRETIME key", "Returns a key's deadline in milliseconds.", TtlUnit.PXAT),
                Command.of("PERSIST key")
                        .summary("Clears a key's deadline.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, UPDATE))
                        .handler(ExpiryCommands::persist));
    }

    private static Command.Declaration setter(String usage, String summary, TtlUnit unit) {
        return Command.of(usage + " [NX | XX | GT | LT]")
                .summary(summary)
                .flags(WRITE, FAST)
                .keys(Keys.at(1, RW, UPDATE))
                .handler(call -> expire(call, unit));
    }

    private static Command.Declaration getter(String usage, String summary, TtlUnit unit) {
        return Command.of(usage)
                .summary(summary)
                .flags(READONLY, FAST)
                .keys(Keys.at(1, RO, ACCESS))
                .handler(call -> ttl(call, unit));
    }

    private static void expire(Call call, TtlUnit unit) {
        Set<DeadlineCondition> conditions = call.size() == 3 ? Set.of() : conditions(call);
        long deadlineMs = call.deadline(call.integer(2), unit);
        Value value = call.database().edit(call.word(1), KeyEvent.EXPIRE);
        if (value == null || !allAllow(conditions, value.deadlineMs(), deadlineMs)) {
            call.reply().flag(false);
            return;
        }
        call.expireAt(value, deadlineMs);
        call.reply().flag(true);
    }

    private static boolean allAllow(Set<DeadlineCondition> conditions, long currentMs, long proposedMs) {
        return conditions.isEmpty()
                || conditions.stream().allMatch(condition -> condition.allows(currentMs, proposedMs));
    }

    private static Set<DeadlineCondition> conditions(Call call) {
        Set<DeadlineCondition> conditions = EnumSet.noneOf(DeadlineCondition.class);
        for (Slice word : call.wordsFrom(3)) {
            conditions.add(DeadlineCondition.named(word)
                    .orElseThrow(() -> Errors.unknownOption("Unsupported option " + word)));
        }
        if (conditions.contains(DeadlineCondition.NX) && conditions.size() > 1) {
            throw Errors.of("NX and XX, GT or LT options at the same time are not compatible");
        }
        if (conditions.containsAll(Set.of(DeadlineCondition.GT, DeadlineCondition.LT))) {
            throw Errors.of("GT and LT options at the same time are not compatible");
        }
        return conditions;
    }

    private static void ttl(Call call, TtlUnit unit) {
        Value value = call.database().peek(call.word(1));
        if (value == null || !value.hasDeadline()) {
            call.reply().integer(value == null ? NO_KEY : NO_DEADLINE);
            return;
        }
        // A replica serves keys that are past their deadline: those have no time left.
        long millis = unit.isRelative() ? Math.max(0, value.deadlineMs() - call.nowMs()) : value.deadlineMs();
        call.reply().integer(Long.divideUnsigned(millis + unit.millis() / 2, unit.millis()));
    }

    private static void persist(Call call) {
        Value value = call.database().edit(call.word(1), KeyEvent.PERSIST);
        if (value == null || !value.hasDeadline()) {
            call.reply().flag(false);
            return;
        }
        call.database().setDeadline(value, Database.NO_DEADLINE, KeyEvent.PERSIST);
        call.reply().flag(true);
    }
}

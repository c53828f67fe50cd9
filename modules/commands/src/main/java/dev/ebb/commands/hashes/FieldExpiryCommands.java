package dev.ebb.commands.hashes;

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
import dev.ebb.keyspace.expiry.TtlUnit;
import dev.ebb.keyspace.hashes.HashValue;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Setting, reading and clearing the deadlines of fields. Each replies with a number for every field. */
public final class FieldExpiryCommands {
    static final String FIELDS = " FIELDS numfields field [field ...]";

    private static final int NO_FIELD = -2;
    private static final int NO_DEADLINE = -1;
    private static final int REFUSED = 0;
    private static final int CHANGED = 1;
    private static final int DELETED = 2;

    private FieldExpiryCommands() {}

    public static List<Command.Declaration> all() {
        return List.of(
                setter("HEXPIRE key seconds", "Makes fields expire after so many seconds.", TtlUnit.EX),
                setter("HPEXPIRE key milliseconds", "Makes fields expire after so many milliseconds.", TtlUnit.PX),
                setter("HEXPIREAT key unix-seconds", "Makes fields expire at a time, given in seconds.", TtlUnit.EXAT),
                setter(
                        "HPEXPIREAT key unix-milliseconds",
                        "Makes fields expire at a time, given in milliseconds.",
                        TtlUnit.PXAT),
                getter("HTTL key", "Returns the seconds that fields have left.", TtlUnit.EX),
                getter("HPTTL key", "Returns the milliseconds that fields have left.", TtlUnit.PX),
                getter("HEXPIRETIME key", "Returns the deadlines of fields in seconds.", TtlUnit.EXAT),
                getter("HPEXPIRETIME key", "Returns the deadlines of fields in milliseconds.", TtlUnit.PXAT),
                Command.of("HPERSIST key" + FIELDS)
                        .summary("Clears the deadlines of fields.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(1, RW, UPDATE))
                        .handler(FieldExpiryCommands::hpersist));
    }

    private static Command.Declaration setter(String usage, String summary, TtlUnit unit) {
        return Command.of(usage + " [NX | XX | GT | LT]" + FIELDS)
                .summary(summary)
                .flags(WRITE, FAST)
                .keys(Keys.at(1, RW, UPDATE))
                .handler(call -> hexpire(call, unit));
    }

    private static Command.Declaration getter(String usage, String summary, TtlUnit unit) {
        return Command.of(usage + FIELDS)
                .summary(summary)
                .flags(READONLY, FAST)
                .keys(Keys.at(1, RO, ACCESS))
                .handler(call -> httl(call, unit));
    }

    private static void hexpire(Call call, TtlUnit unit) {
        HashValue hash = call.edit(1, HashValue.TYPE, HashEvents.HEXPIRE);
        long deadlineMs = FieldArguments.deadline(call, 2, unit);
        Set<DeadlineCondition> conditions = EnumSet.noneOf(DeadlineCondition.class);
        List<Slice> fields = FieldArguments.afterTime(call, index -> {
            conditions.add(
                    DeadlineCondition.named(call.word(index)).orElseThrow(() -> FieldArguments.unknown(call, index)));
            return index;
        });
        if (conditions.size() > 1) {
            throw Errors.of("Multiple condition flags specified");
        }
        DeadlineCondition condition =
                conditions.isEmpty() ? null : conditions.iterator().next();
        try (FieldChange change = FieldChange.toDeadline(call, deadlineMs)) {
            if (hash != null) {
                hash.continueAs(change.event());
            }
            replyForEach(call, hash, fields, (found, field, currentMs) -> {
                if (condition != null && !condition.allows(currentMs, deadlineMs)) {
                    return REFUSED;
                }
                change.apply(found, field);
                return change.deletes() ? DELETED : CHANGED;
            });
        }
    }

    private static void httl(Call call, TtlUnit unit) {
        HashValue hash = call.find(1, HashValue.TYPE);
        replyForEach(call, hash, FieldArguments.bare(call), (found, field, deadlineMs) -> {
            // A replica serves fields that are past their deadline: those have no time left.
            long millis = unit.isRelative() ? Math.max(0, deadlineMs - call.nowMs()) : deadlineMs;
            return deadlineMs == Database.NO_DEADLINE ? NO_DEADLINE : (millis + unit.millis() - 1) / unit.millis();
        });
    }

    private static void hpersist(Call call) {
        try (FieldChange change = FieldChange.toDeadline(call, Database.NO_DEADLINE)) {
            HashValue hash = call.edit(1, HashValue.TYPE, change.event());
            replyForEach(
                    call,
                    hash,
                    FieldArguments.bare(call),
                    (found, field, currentMs) -> change.apply(found, field) ? CHANGED : NO_DEADLINE);
        }
    }

    private static void replyForEach(Call call, @Nullable HashValue hash, List<Slice> fields, Outcome outcome) {
        call.reply().array(fields.size());
        for (Slice field : fields) {
            long deadlineMs = hash == null ? HashValue.NO_FIELD : hash.deadlineMs(field);
            call.reply()
                    .integer(
                            hash == null || deadlineMs == HashValue.NO_FIELD
                                    ? NO_FIELD
                                    : outcome.of(hash, field, deadlineMs));
        }
    }

    /** Deals with a field that exists, and gives its number in the reply. */
    private interface Outcome {
        long of(HashValue hash, Slice field, long deadlineMs);
    }
}

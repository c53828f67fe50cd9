package dev.ebb.commands.hashes;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.expiry.TtlUnit;
import dev.ebb.keyspace.hashes.HashValue;
import java.util.List;
import java.util.function.IntToLongFunction;

/** The arguments of the commands that name their fields as {@code FIELDS count field ...}, among options in any order. */
final class FieldArguments {
    /** Takes one of a command's own options. */
    interface Options {
        /** Returns the index of the option's last word. */
        int take(int index);
    }

    private FieldArguments() {}

    /** The fields of a command that has no options. */
    static List<Slice> bare(Call call) {
        if (!call.is(2, "fields")) {
            throw Errors.of("Mandatory argument FIELDS is missing or not at the right position");
        }
        if (call.integer(3, 1, Long.MAX_VALUE, "Number of fields must be a positive integer") != call.size() - 4) {
            throw Errors.of("The `numfields` parameter must match the number of arguments");
        }
        return call.wordsFrom(4);
    }

    /** The fields of HEXPIRE and its kin, whose options start after the time. */
    static List<Slice> afterTime(Call call, Options options) {
        return parse(call, 3, 1, options, index -> {
            if (index + 2 >= call.size()) {
                throw Errors.of("FIELDS requires at least numfields and one field argument");
            }
            return call.integer(index + 1, 1, Integer.MAX_VALUE, "Parameter `numFields` should be greater than 0");
        });
    }

    /** The fields of HGETEX and HSETEX, with so many words for each. */
    static List<Slice> afterKey(Call call, int wordsEach, Options options) {
        return parse(call, 2, wordsEach, options, index -> {
            if (index + 1 == call.size()) {
                throw Errors.wrongArity(call.command());
            }
            return call.integer(index + 1, 1, Integer.MAX_VALUE, "invalid number of fields");
        });
    }

    static CommandException unknown(Call call, int index) {
        return Errors.unknownOption("unknown argument: " + call.text(index));
    }

    /** The deadline for a field's TTL argument. */
    static long deadline(Call call, int index, TtlUnit unit) {
        long amount = call.integer(index);
        if (amount < 0) {
            throw Errors.of("invalid expire time, must be >= 0");
        }
        long roomMs = HashValue.MAX_DEADLINE_MS - (unit.isRelative() ? call.nowMs() : 0);
        // A Valkey primary allows later deadlines, and its history has to be repeated.
        if (amount > roomMs / unit.millis() && !call.keyspace().rules().isApplying()) {
            throw Errors.invalidExpireTime(call.command());
        }
        return Math.min(call.deadline(amount, unit), HashValue.MAX_DEADLINE_MS);
    }

    private static List<Slice> parse(
            Call call, int from, int wordsEach, Options options, IntToLongFunction countAfter) {
        List<Slice> fields = null;
        int index = from;
        while (index < call.size()) {
            if (!call.is(index, "fields")) {
                index = options.take(index) + 1;
            } else if (fields != null) {
                throw Errors.of("FIELDS keyword specified multiple times");
            } else {
                long words = countAfter.applyAsLong(index) * wordsEach;
                if (words > call.size() - index - 2) {
                    throw Errors.of("wrong number of arguments");
                }
                fields = call.wordsFrom(index + 2).subList(0, (int) words);
                index += 2 + fields.size();
            }
        }
        if (fields == null) {
            throw Errors.of("missing FIELDS argument");
        }
        return fields;
    }
}

package dev.ebb.commands.hashes;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.options.TtlOption;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.expiry.TtlUnit;
import java.util.Locale;

/** The one option of HGETEX and HSETEX that says what becomes of the fields' deadlines. */
final class FieldTtlOption implements FieldArguments.Options {
    private final Call call;
    private final String bareKeyword;
    private final long bareMeaning;
    private long deadlineMs;
    private boolean given;

    private FieldTtlOption(Call call, String bareKeyword, long bareMeaning, long defaultMeaning) {
        this.call = call;
        this.bareKeyword = bareKeyword;
        this.bareMeaning = bareMeaning;
        deadlineMs = defaultMeaning;
    }

    static FieldTtlOption forReading(Call call) {
        return new FieldTtlOption(call, "persist", Database.NO_DEADLINE, Database.KEEP_DEADLINE);
    }

    static FieldTtlOption forWriting(Call call) {
        return new FieldTtlOption(call, "keepttl", Database.KEEP_DEADLINE, Database.NO_DEADLINE);
    }

    @Override
    public int take(int index) {
        TtlUnit unit = TtlOption.unitNamed(call.word(index));
        if (unit == null && !call.is(index, bareKeyword)) {
            throw FieldArguments.unknown(call, index);
        }
        if (given) {
            throw Errors.of("Only one of EX, PX, EXAT, PXAT or " + bareKeyword.toUpperCase(Locale.ROOT)
                    + " arguments can be specified");
        }
        given = true;
        if (unit == null) {
            deadlineMs = bareMeaning;
            return index;
        }
        if (index + 1 == call.size()) {
            throw Errors.of("missing expire time");
        }
        deadlineMs = FieldArguments.deadline(call, index + 1, unit);
        return index + 1;
    }

    /** A time, {@link Database#NO_DEADLINE} or {@link Database#KEEP_DEADLINE}. */
    long deadlineMs() {
        return deadlineMs;
    }
}
